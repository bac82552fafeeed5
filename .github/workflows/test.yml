name: Test

# A push to main is tested by the Pages workflow, which calls this one.
on:
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # Ubuntu has its browsers only as snaps, which the drivers can't give a profile to.
    container: debian:stable
    timeout-minutes: 90
    steps:
      - run: apt-get update -qq && apt-get install -qy --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: ./dev test
