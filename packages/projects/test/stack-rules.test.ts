import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { plugins } from "../../../test/support/plugins.ts";
import { createProject, REPO } from "../../../test/support/project.ts";
import { withInstructionFile } from "../../core/src/domain/instruction-file.ts";
import { PHASES } from "../../core/src/domain/suite.ts";
import { loadSuiteFile } from "../../core/src/suite/load.ts";

const NODE_CLI = join(REPO, "suites/node-cli/suite.yaml");

function loading(change) {
  const { script: _, ...suite } = JSON.parse(JSON.stringify(parse(readFileSync(NODE_CLI, "utf8"))));
  change(suite);
  return () =>
    loadSuiteFile(join(createProject({ "suite.yaml": suite }).dir, "suite.yaml"), plugins);
}

test.each(PHASES)("a stack without the phase %s does not load", (phase) => {
  const load = loading((suite) =>
    Object.assign(suite, { turns: suite.turns.filter((turn) => turn.phase !== phase) }),
  );
  expect(load).toThrow(new RegExp(`suite.yaml:\\d+: turns lack the phase ${phase}\\.`));
});

const final = (suite, type) => suite.checks.find((check) => check.type === type);

test.each([
  ["too few features", (suite) => delete suite.quick, "a stack needs 5"],
  [
    "phases out of order",
    (suite) => suite.turns.push(suite.turns[2]),
    "turns.7.phase comes after review",
  ],
  [
    "a turn without checks",
    (suite) => delete suite.turns[1].checks,
    "turns.1 needs checks of its own",
  ],
  [
    "a feature that ignores the instructions",
    (suite) => Object.assign(suite.turns[2], { prompt: "Go." }),
    "must name",
  ],
  [
    "a review without a read",
    (suite) => Object.assign(suite.turns[6], { checks: suite.turns[0].checks }),
    "phase review",
  ],
  [
    "too few reads",
    (suite) => Object.assign(final(suite, "instruction_reads"), { min: 1 }),
    "min of 2",
  ],
  [
    "too little coverage",
    (suite) => Object.assign(final(suite, "coverage"), { min: 79 }),
    "min of 80",
  ],
  [
    "an ungraded component",
    (suite) => Object.assign(suite, { components: { web: {} } }),
    "a build check for web",
  ],
  [
    "an unknown component",
    (suite) => Object.assign(final(suite, "build"), { component: "web" }),
    'cannot be "web"',
  ],
])("a stack with %s does not load", (_, change, message) =>
  expect(loading(change)).toThrow(message),
);

test("a plain suite needs no phases", () => {
  const load = loading((suite) =>
    Object.assign(suite, { kind: undefined, turns: [{ prompt: "Go." }], checks: [] }),
  );
  expect(load().turns).toHaveLength(1);
});

test("prompts, checks, script and starting files name the agent's own instruction file", () => {
  const file = { base64: "", executable: false };
  const suite = withInstructionFile(
    { ...loadSuiteFile(NODE_CLI, plugins), startingFiles: { "DHELIX.md": file } },
    "AGENTS.md",
  );
  expect(JSON.stringify(suite)).not.toContain("DHELIX.md");
  for (const part of [suite.turns[0].prompt, suite.checks, suite.script, suite.startingFiles]) {
    expect(JSON.stringify(part)).toContain("AGENTS.md");
  }
});
