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
      # dhelix-e2e is one of the repository's devDependencies.
      - run: npm ci
      - run: npm run build
      - run: npx --no dhelix-e2e cassette verify recordings
      # It replays and audits what dhelix-e2e.yaml selects.
      - uses: ./node_modules/dhelix-e2e
