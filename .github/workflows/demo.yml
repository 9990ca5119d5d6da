name: The action on the demo shop
on:
  pull_request:
  workflow_dispatch:
jobs:
  # Services start before the checkout, so the shop's image comes from an earlier job.
  shop:
    # A pull request from a fork may not push it.
    if: ${{ !github.event.pull_request || github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions: {contents: read, packages: write}
    outputs: {image: "${{ steps.build.outputs.image }}"}
    steps:
      - uses: actions/checkout@v6
      - id: build
        env: {TOKEN: "${{ github.token }}"}
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}-demo:$GITHUB_SHA"
          echo "$TOKEN" | docker login ghcr.io -u "$GITHUB_ACTOR" --password-stdin
          docker build -t abe .
          printf 'FROM abe\nCMD ["demo", "--serve", "--host", "0.0.0.0", "--port", "3000"]\n' | docker build -t "$image" -
          docker push "$image"
          echo "image=$image" >> "$GITHUB_OUTPUT"
  explore:
    needs: shop
    runs-on: ubuntu-latest
    permissions: {contents: read, packages: read, pull-requests: write}
    services:
      app:
        image: ${{ needs.shop.outputs.image }}
        credentials: {username: "${{ github.actor }}", password: "${{ github.token }}"}
    steps:
      - uses: actions/checkout@v6
      - id: abe
        uses: ./
        with: {url: "http://app:3000", sweep: true, writes: all, fail-on: never}
      - name: The planted bugs were found
        env: {FOUND: "${{ steps.abe.outputs.anomalies }}"}
        run: test "$FOUND" -ge 10
  explore-without-a-container:
    runs-on: ubuntu-latest
    permissions: {contents: read, pull-requests: write}
    steps:
      - uses: actions/checkout@v6
      - run: |
          python3 -m venv "$RUNNER_TEMP/shop" && "$RUNNER_TEMP/shop/bin/pip" install -q .
          "$RUNNER_TEMP/shop/bin/abe" demo --serve --port 3000 &
      - id: abe
        uses: ./runner
        with: {url: "http://localhost:3000", sweep: true, writes: all, fail-on: never}
      - name: The planted bugs were found
        env: {FOUND: "${{ steps.abe.outputs.anomalies }}"}
        run: test "$FOUND" -ge 10
