on: pull_request
jobs:
  abe:
    runs-on: ubuntu-latest
    # Variables that jobs really set, and that are meant for something else.
    env:
      PYTHONPATH: /missing
      PYTHONHOME: /missing
      SSL_CERT_FILE: /missing
      ALL_PROXY: socks5://127.0.0.1:9
      NO_PROXY: 127.0.0.1 # where act takes artifacts
    steps:
      - run: date +%s%3N > started
      - id: abe
        uses: ./ACTION
        continue-on-error: true
        with: {url: "http://localhost:3000", max-seconds: 45, blocked-endpoints: "**/api/payment**"}
      - run: |
          set -x
          test "${{ steps.abe.outcome }}" = failure
          test "${{ steps.abe.outputs.highest-severity }}" = high
          test -n "${{ steps.abe.outputs.artifact-url }}"
          test -n "${{ steps.abe.outputs.comment-url }}"
