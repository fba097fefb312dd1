formatVersion: 1
id: init-command
description: The real /init writes the instruction file, and the model is given that file afterwards
agents: [dhelix-tui]
files:
  package.json: |
    { "name": "parcel-rates", "type": "module", "scripts": { "test": "node --test" } }
  src/rates.js: |
    export const priceFor = (grams) => 450 + Math.ceil(grams / 1000) * 120;
turns:
  - name: /init
    # The space closes the menu of commands. With it open, dhelix 0.2.0 runs the command twice on Enter.
    prompt: "/init "
    steps:
      - read: package.json
      - write:
          path: DHELIX.md
          content: |
            # parcel-rates

            Prices are whole cents, and weights are grams.
            Run the tests with `npm test`.
      - say: I wrote DHELIX.md.
    checks:
      - { type: request_contains, name: the command became a prompt, request: first, part: user, all: [DHELIX.md] }
      - { type: file_contains, path: DHELIX.md, substring: test }
  - name: the next prompt
    prompt: |
      이 프로젝트의 테스트는 어떻게 실행하나요?
      Give only the command, and change nothing.
    steps:
      - say: Run npm test.
    checks:
      - { type: instructions_sent, request: first }
      - type: request_contains
        name: the prompt arrived whole
        part: user
        all: ["이 프로젝트의 테스트는 어떻게 실행하나요?\nGive only the command, and change nothing."]
      - { type: response_contains, any: [npm test, npm run test, node --test] }
