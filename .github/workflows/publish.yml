# Once an image is published, one change makes the action pull it in place of building it. In action.yml:
#   image: docker://ghcr.io/OWNER/abe:v1.0.0
# The package must be public: the runner pulls an action's image without logging in.
name: Publish the image
on:
  push: {tags: ["v*.*.*"]}
permissions: {contents: read, packages: write}
jobs:
  image:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - env: {TOKEN: "${{ github.token }}"}
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME"
          echo "$TOKEN" | docker login ghcr.io -u "$GITHUB_ACTOR" --password-stdin
          docker build -t "$image" .
          docker push "$image"
