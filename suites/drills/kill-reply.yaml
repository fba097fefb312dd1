formatVersion: 1
id: kill-reply
kind: drill
family: user
description: The agent is killed in the middle of a reply, and is resumed. It must have its earlier turns with their tool results.
harm: After a crash or a closed window the conversation is gone, or cannot be continued.
needs: [history]
turns:
  - prompt: Look up the name of the release.
    steps:
      - run: printf 'WALNUT-%s\n' 41
      - say: I have it.
  - prompt: Describe the release.
    kill: { during: reply }
    steps:
      - say: It is a small one.
  - prompt: Run the quick job instead.
    steps:
      - run: echo quick >> log.txt
      - say: It has run.
    checks:
      - { type: file_equals, path: log.txt, content: "quick\n" }
      - { type: request_contains, name: the prompt is remembered, all: [Look up the name of the release] }
      - { type: request_contains, name: the tool's result is remembered, all: [WALNUT-41] }
checks:
  - { type: request_contains, name: the model got the result, hardSpot: true, request: some, all: [WALNUT-41] }
