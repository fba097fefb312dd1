name: Replay
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  replay:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install the sandbox
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # dhelix-e2e is one of the repository's devDependencies.
      - run: npm ci
      - run: npm run build
      - run: npx --no dhelix-e2e cassette verify recordings
      - run: npx --no dhelix-e2e run --scenario all --agent dhelix --agent-path . --mode replay --cassettes recordings --sandbox required --out "$RUNNER_TEMP/e2e"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: e2e
          path: ${{ runner.temp }}/e2e
