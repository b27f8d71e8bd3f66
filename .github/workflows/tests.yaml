name: Tests

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  tests:
    name: ${{ matrix.target }} on Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # The tests use Debian's Chromium, which has WebMCP behind a flag.
    container:
      image: python:${{ matrix.python }}-bookworm
      options: --init
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14"]
        target: [test]
        include:
          - {python: "3.11", target: test-oldest}
          - {python: "3.11", target: test-soak}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: make ${{ matrix.target }}
