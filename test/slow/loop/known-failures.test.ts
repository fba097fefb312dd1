import { expect, test } from "vitest";
import { createProject } from "../../support/project.ts";

const RUN = ["--suite", "e2e/{known,other}.yaml", "--agent", "reference", "--mode", "scripted"];
const REASON = "It writes the wrong file.";

const suiteWith = (path: string, knownFailure: unknown) => ({
  id: "known",
  knownFailure,
  turns: [
    {
      prompt: "Write it.",
      steps: [{ write: { path: "a.txt", content: "a" } }, { say: "Done." }],
      checks: [{ type: "file_exists", path }],
    },
  ],
});

test("a known failure neither fails a run nor passes, and fails the run once it passes", async () => {
  const project = createProject({ "e2e/known.yaml": suiteWith("b.txt", REASON) });
  const report = async (format: string): Promise<string> =>
    (await project.cli(["report", "last", "--format", format])).stdout;
  const regraded = async (path: string, knownFailure: unknown) => {
    project.write({ "e2e/known.yaml": suiteWith(path, knownFailure) });
    const { code, stdout } = await project.cli(["regrade", "last", "--json"]);
    return { code, ...JSON.parse(stdout).sessions[0] };
  };

  const known = await project.run(RUN);
  expect(known.code).toBe(0);
  expect(known.session).toMatchObject({ verdict: "failed", knownFailure: REASON });
  expect(await report("md")).toContain("0 of 1 session passed; 1 failed as known.");
  expect(await report("junit")).toMatch(/failures="0" errors="0" skipped="2"/);
  expect(await report("github")).toMatch(/^::warning title=known failed as known[^\n]*\n$/);
  const status = await project.cli(["status", "last", "--json"]);
  expect(JSON.parse(status.stdout).verdict).toBe(known.report.verdict);

  const ofAnother = await regraded("b.txt", { reason: REASON, agents: ["dhelix"] });
  expect([ofAnother.code, ofAnother.knownFailure]).toEqual([1, undefined]);

  const mended = await regraded("a.txt", REASON);
  expect([mended.code, mended.knownFailure]).toEqual([1, undefined]);
  expect(mended.message).toContain("It passes now");
  expect(await report("junit")).toMatch(/failures="1"/);
  expect((await project.run(RUN)).code).toBe(1);
});

test("an audit lists a known failure without failing, and fails once it passes", async () => {
  const project = createProject({ "e2e/known.yaml": suiteWith("b.txt", REASON) });
  const audit = () => project.cli(["audit", "--suite", "e2e", "--agent", "reference"]);
  const known = await audit();
  expect([known.code, known.stdout]).toEqual([0, expect.stringContaining(REASON)]);
  project.write({ "e2e/known.yaml": suiteWith("a.txt", REASON) });
  const mended = await audit();
  expect([mended.code, mended.stdout]).toEqual([1, expect.stringContaining("It passes now")]);
});
