import { expect, test } from "vitest";
import { createProject } from "../support/project.ts";

test("each scenario's script and its recording do the same work, with and without the sandbox", {
  timeout: 600_000,
}, async () => {
  const project = createProject();
  const run = (...flags: string[]) =>
    project.run(["--scenario", "all", "--agent", "reference", ...flags]);
  const scripted = await run("--mode", "scripted");
  const replayed = await run(
    "--mode",
    "replay",
    "--model",
    "scripted",
    "--strict",
    "--sandbox",
    "off",
  );
  expect([scripted.code, replayed.code]).toEqual([0, 0]);
  expect(replayed.report.digest).toBe(scripted.report.digest);
});
