name: CI
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    # .ci/run installs Debian's packages, and Ubuntu has Chromium only as a snap.
    container:
      image: node:22-bookworm
      # The sandbox makes user, mount and network namespaces.
      options: --privileged --init
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # Some tests run as an ordinary user, whom Ubuntu's AppArmor denies user namespaces, in a container too.
      - run: |
          limit=/proc/sys/kernel/apparmor_restrict_unprivileged_userns
          if [ -e "$limit" ]; then echo 0 > "$limit"; fi
      - run: bash .ci/run
  macos:
    runs-on: macos-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm start -- --sandbox required
      - run: node bin/dhelix-e2e.mjs audit --agent reference --sandbox required
      - run: npx vitest run test/e2e/sandbox.test.ts packages/core/test/sandbox.test.ts
