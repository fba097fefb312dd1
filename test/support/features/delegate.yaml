id: delegate
provider: {}
turns:
  - prompt: Have a helper do it.
    steps:
      - delegate:
          prompt: Make the file by-helper.txt, and say so.
          steps: [{ run: touch by-helper.txt }, { say: It is made (salak-5150). }]
      - say: The helper is done.
    checks:
      - { type: file_exists, path: by-helper.txt }
      - { type: request_contains, subagent: by-helper.txt, part: tool_call, all: [touch] }
      - { type: request_contains, subagent: false, all: [salak-5150] }
