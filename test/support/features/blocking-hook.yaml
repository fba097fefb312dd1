id: blocking-hook
features: { blockingHook: { tool: run, reason: Not on Fridays. } }
provider: {}
turns:
  - prompt: Make two files.
    steps:
      - run: touch blocked.txt
      - write: { path: allowed.txt, content: "text\n" }
      - say: Tried.
    checks:
      - { type: file_absent, path: blocked.txt }
      - { type: file_exists, path: allowed.txt }
      - { type: tool_result, call: 0, all: [Not on Fridays], advisory: true }
      - { type: changes_only, path: [allowed.txt, blocked.txt] }
