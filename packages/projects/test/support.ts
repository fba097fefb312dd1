import { join } from "node:path";
import { plugins } from "../../../test/support/plugins.ts";
import { createProject } from "../../../test/support/project.ts";
import { loadSuiteFile } from "../../core/src/suite/load.ts";
import { validateProject } from "../src/validate.ts";

/** Grades files as if an agent had written them, in the real sandbox. */
export async function grade(
  files,
  checks,
  { suite = {}, prepare = (_dir: string) => {}, ...options } = {},
) {
  const project = createProject({
    ...files,
    "../suite.yaml": { id: "s", turns: [{ prompt: "p" }], checks, ...suite },
  });
  prepare(project.dir);
  const validation = await validateProject(
    project.dir,
    loadSuiteFile(join(project.root, "suite.yaml"), plugins),
    {
      plugins,
      env: project.env,
      signal: new AbortController().signal,
      notify() {},
      onResult() {},
      ...options,
    },
  );
  return validation.checks;
}

export const outcome = (verdict: string, message: string | RegExp) => ({
  verdict,
  message: {
    asymmetricMatch: (text) =>
      typeof message === "string" ? text.includes(message) : message.test(text),
  },
});

export const junit = (cases: string) => `<testsuite name="suite">${cases}</testsuite>`;
export const GREEN = junit('<testcase name="adds"/>');

/** A shell line that stands for a test runner: it is the suite's own, and so is trusted. */
export const writes = (files: Record<string, string>) =>
  Object.entries(files)
    .map(([path, text]) => `mkdir -p "$(dirname ${path})" && printf '%s' '${text}' > ${path}`)
    .join(" && ");

/** `hits` has a digit for each line, or a space for a line that the report leaves out. */
export const lcov = (path: string, hits: string) =>
  `SF:${path}\n${[...hits].map((hit, at) => (hit === " " ? "" : `DA:${at + 1},${hit}\n`)).join("")}end_of_record\n`;

export const code = (lines: number) => "work();\n".repeat(lines);
