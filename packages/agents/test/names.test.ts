import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPO } from "../../../test/support/project.ts";
import { ADAPTERS } from "../src/catalog.ts";
import { INSTRUCTION_FILES, KNOWN_FORMS } from "../src/dialects/known.ts";
import { KNOWN_TOOLS } from "../src/dialects/tools.ts";

/** These are also a word, a wire protocol, or a part of an XML entity or a flag. */
const AMBIGUOUS = ["reference", "gemini", "amp", "pi"];

const WORDS = [
  ...ADAPTERS.map(({ id }) => id).filter((id) => !AMBIGUOUS.includes(id)),
  ...["Claude", "Codex", "OpenCode", "Copilot", "Gemini CLI", "Qwen", "Auggie", "aider"],
  ...INSTRUCTION_FILES.filter((name) => name !== "DHELIX.md"),
  // Other names are plain words, and apply_patch is also a program that a shell may run.
  ...Object.keys(KNOWN_TOOLS).filter((name) => name.includes("_") && name !== "apply_patch"),
  ...KNOWN_FORMS.summaries,
  ...KNOWN_FORMS.upkeep,
];

const ALLOWED = {
  "packages/core/src/domain/agent.ts": "the default of --agent",
  "packages/core/src/suite/turn-file.ts": "a stored format, named after its maker",
  "packages/core/src/checks/tools/tool-counts.ts": "the names of tools in that format",
  "packages/fixtures/src/wire/services.ts": "names of models, and sources",
  "packages/fixtures/src/wire/vendor-errors.ts": "names of services, and sources",
  "packages/fixtures/src/forms/chat.ts": "names of services, and sources",
  "packages/fixtures/src/forms/table.ts": "names of services, and sources",
  "packages/fixtures/src/forms/typed-events.ts": "names of services, and sources",
  "packages/reports/src/tracing.ts": "OpenTelemetry's name for an operation",
};

const holds = (text: string, word: string) =>
  new RegExp(String.raw`(?<![\w/.-])${word.replace(/\W/g, "\\$&")}(?![\w-])`).test(text);

test("no agent's name, tool or instruction file is named outside this package", () => {
  const sources = execFileSync("git", ["ls-files", "-co", "--exclude-standard"], { cwd: REPO })
    .toString()
    .split("\n")
    .filter((path) => /^(apps|packages)\/(?!agents\/)\w+\/src\/.*\.tsx?$/.test(path))
    .filter((path) => !(path in ALLOWED) && existsSync(join(REPO, path)));
  const found = sources.flatMap((path) => {
    const text = readFileSync(join(REPO, path), "utf8");
    return WORDS.filter((word) => holds(text, word)).map((word) => `${path}: ${word}`);
  });
  expect(sources.length).toBeGreaterThan(100);
  expect(found).toEqual([]);
});
