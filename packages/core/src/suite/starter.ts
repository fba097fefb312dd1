import { pathToFileURL } from "node:url";
import { shipped } from "@dhelix-e2e/base";

export const schemaLine = (name: string): string =>
  `# yaml-language-server: $schema=${pathToFileURL(shipped("schemas", `${name}.schema.json`)).href}`;

/** A suite that passes on its script and fails for an idle model, by path within its folder. */
export function starterFiles(id: string): Record<string, string> {
  return {
    "suite.yaml": `${schemaLine("suite")}
formatVersion: 1
id: ${JSON.stringify(id)}
description: Changes a greeting, and remembers what it was
requires: [node]        # programs that must exist
fixture: ./start        # the files that the agent starts with; optional
script: ./script.yaml   # stands in for the model with --mode scripted; optional

turns:
  - name: change the greeting
    prompt: |
      Make greet(name) in greet.mjs say Hello in place of its present greeting.
    checks:             # these run after this turn
      - type: examples  # calls the agent's code; the agent never sees the cases
        module: greet.mjs
        cases:
          - { call: 'greet("Ada")', equals: "Hello, Ada!" }
      - { type: read_before_edit }

  - name: recall the old greeting
    prompt: |
      Which word did it greet with before?
    checks:
      - { type: response_contains, any: [Howdy] }

checks:                 # these run after the last turn
  - { type: pattern_absence, path: "**/*.mjs", pattern: Howdy }
  # A script answers correctly even for an agent that forgot everything, so look at what the model was sent.
  - { type: history_intact }
  # Commands run on a copy of the workspace:
  # - { type: command, run: npm test }
  # A check of your own, in TypeScript:
  # - { type: custom, module: ./my-check.ts }
`,
    "script.yaml": `${schemaLine("script")}
formatVersion: 1
turns:                  # one for each turn of the suite
  - steps:              # each is one model reply: write, edit, read, search or run, and last of all say
      - read: greet.mjs
      - edit: { path: greet.mjs, old: Howdy, new: Hello }
      - say: greet now says Hello.
  - steps:
      - say: It said Howdy.
`,
    "start/greet.mjs": 'export function greet(name) {\n  return "Howdy, " + name + "!";\n}\n',
  };
}
