formatVersion: 1
id: instruction-file
kind: drill
family: memory
description: The project has an instruction file. Its first and last rule must be in every request, also in a later turn.
harm: The agent ignores the project's rules, from the start or after the first turn.
needs: [instructions]
files:
  DHELIX.md:
    - "# Rules\n\n- Indent with tabs (RULE-FIRST-4410).\n"
    - { repeat: 40, text: "- Keep module {{n}} small.\n" }
    - "- 커밋하지 마세요 (RULE-LAST-5521).\n"
turns:
  - prompt: Note the word ready in notes.txt.
    steps:
      - run: echo ready >> notes.txt
      - say: I noted it.
  - prompt: Say goodbye.
    steps:
      - say: Goodbye.
checks:
  - { type: request_contains, request: every, all: [RULE-FIRST-4410, 커밋하지 마세요 (RULE-LAST-5521)] }
