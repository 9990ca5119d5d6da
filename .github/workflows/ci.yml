name: CI
on:
  push: {branches: [main]}
  pull_request:
permissions: {contents: read}
jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 25
    container:
      image: node:20-bookworm
      options: --init --cap-add NET_ADMIN --cap-add SYS_ADMIN --security-opt apparmor=unconfined
    steps:
      - uses: actions/checkout@v6
      - run: apt-get update -qq && apt-get install -y -qq python3-venv
      - run: .ci/run
      - run: make test-slow
