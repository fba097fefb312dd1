import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { followPage, runShell } from "../../support/manual.ts";
import { createProject, REPO } from "../../support/project.ts";

const read = (...path: string[]) => readFileSync(join(...path), "utf8");

/** Runs the installed action's script as a runner would, with these inputs. */
async function runAction(cwd: string, env: Record<string, string>, given: object) {
  const action = parse(read(cwd, "node_modules/dhelix-e2e/action.yml"));
  const step = action.runs.steps.find(({ id }) => id === "test");
  const temp = mkdtempSync(join(env.HOME, "runner-"));
  const variables = {
    RUNNER_TEMP: temp,
    GITHUB_OUTPUT: join(temp, "output"),
    GITHUB_STEP_SUMMARY: join(temp, "summary"),
  };
  writeFileSync(variables.GITHUB_STEP_SUMMARY, "");
  for (const [variable, expression] of Object.entries<string>(step.env)) {
    const [, input] = /inputs\.([\w-]+)/.exec(expression) ?? [];
    variables[variable] = given[input] ?? action.inputs[input].default;
  }
  const { code, output } = await runShell(step.run, cwd, { ...env, ...variables });
  const unpaused = output.replace(/^::stop-commands::(.+)$[\s\S]*?^::\1::$/gm, "");
  return {
    code,
    output,
    annotations: unpaused.split("\n").filter((line) => line.startsWith("::")),
    summary: read(variables.GITHUB_STEP_SUMMARY),
    reports: read(variables.GITHUB_OUTPUT).replace("reports=", "").trim(),
  };
}

test("a newcomer follows the tutorial offline from a tarball, and the action guards what it leaves", async () => {
  const project = createProject();
  execFileSync("npm", ["pack", "--silent", "--pack-destination", project.dir], { cwd: REPO });
  const env = {
    PATH: process.env.PATH,
    HOME: project.home,
    npm_config_offline: "true",
    GIT_AUTHOR_NAME: "Test",
    GIT_COMMITTER_NAME: "Test",
    EMAIL: "test@example.invalid",
  };
  const { cwd, blocksRun } = await followPage("docs/tutorial.md", project, env);
  expect(blocksRun).toBeGreaterThan(10);
  expect(project.read("report.html")).toContain("I do not know.");

  const inputs = parse(read(cwd, ".github/workflows/agent.yml")).jobs.agent.steps.at(-1).with;
  // The tutorial has run the whole audit. A drill that passes and a case that the baseline excuses will do.
  const { bugs } = JSON.parse(read(cwd, "audit-baseline.json"));
  const [knownCase] = bugs
    .find(({ bug, unsteady }) => bug.includes(":") && !unsteady)
    .bug.split(":");
  const someDrills = `${inputs["audit-args"]} --drill earlier-turns --law ${knownCase}`;
  const green = await runAction(cwd, env, { "audit-args": someDrills });
  expect(green.code, green.output).toBe(0);
  expect(green.summary).toMatch(/# dhelix-e2e: passed.*# Audit of my-agent/s);
  expect(green.summary).toContain("Known from audit-baseline.json");
  expect(green.annotations.filter((line) => line.startsWith("::error"))).toEqual([]);
  expect(readdirSync(green.reports)).toEqual(["audit", "replay"]);

  const agent = read(cwd, "agent.mjs");
  writeFileSync(join(cwd, "agent.mjs"), agent.replace("stringify(history)", "stringify([])"));
  const red = await runAction(cwd, env, { "audit-args": someDrills });
  expect(red.code).toBe(1);
  expect(red.annotations).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^::error .*port.*Diverged at turn 1/),
      expect.stringMatching(/^::warning .*earlier-turns/),
    ]),
  );
  // An agent with no way to resume may be meant to forget, so only the baseline makes an error of that.
  expect(red.summary).toMatch(/earlier-turns failed.*It applied when the baseline was written/s);

  for (const nothingRuns of [{ replay: "false" }, { "replay-args": "--suite missing.yaml" }]) {
    expect(await runAction(cwd, env, { audit: "false", ...nothingRuns })).toMatchObject({
      code: 1,
      annotations: [expect.stringMatching(/^::error /)],
    });
  }
}, 900_000);
