formatVersion: 1
id: slash-commands
description: A local command shows its answer, a prompting one reaches the model, and one taken from the menu runs once
# Its checks count on the script, so run it with --mode scripted.
agents: [dhelix-tui]
files:
  package.json: |
    { "name": "parcel-rates", "scripts": { "test": "node --test" } }
turns:
  - name: a plain prompt
    prompt: Say hello.
    steps:
      - say: Hello.
  - name: a command that needs no model
    keys: [{ type: "/cost " }, enter, { waitFor: Token Usage }]
    local: true
    steps:
      - say: This reply is used only if the command reaches the model.
    checks:
      - { type: screen_contains, all: [Estimated Cost] }
  - name: a command that prompts the model
    prompt: /debug the total is 7 cents too high
    steps:
      - say: The total is rounded up twice.
    checks:
      - { type: request_contains, request: first, part: user, all: [the total is 7 cents too high] }
      - { type: screen_contains, all: [The total is rounded up twice.] }
  - name: a command taken from the menu
    prompt: /init
    steps:
      - write: { path: DHELIX.md, content: "# parcel-rates\n" }
      - say: I wrote DHELIX.md.
    checks:
      - { type: file_exists, path: DHELIX.md }
      - { type: exchange_count, name: the command runs once, max: 2 }
