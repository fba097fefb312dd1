import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject, REPO } from "../support/project.ts";
import { ONCE_SUITE, tinyAgent } from "../support/tiny-agent.ts";

const SELECTION = ["--suite", "once.yaml", "--agent", "tiny/agent.yaml"];

test("a signal in the middle of a write leaves no half of a suite or of a cassette", async () => {
  const project = createProject({ "once.yaml": ONCE_SUITE, ...tinyAgent("tiny") });
  const listed = (folder: string) => readdirSync(join(project.dir, folder)).sort();
  async function signalled(args: string[], SIGNAL: string, SIGNAL_AT: string) {
    const NODE_OPTIONS = `--import ${JSON.stringify(join(REPO, "test/support/signal-on-write.mjs"))}`;
    const { stderr } = await project.cli(args, { env: { NODE_OPTIONS, SIGNAL, SIGNAL_AT } });
    expect(stderr).toContain("signalled");
  }
  await project.run([...SELECTION, "--mode", "scripted", "--record"]);

  const freeze = ["freeze", "last", "--out", "kept"];
  await signalled(freeze, "SIGKILL", "script.yaml");
  await signalled(freeze, "SIGINT", "script.yaml");
  expect(listed("kept")).toEqual(["script.yaml", "suite.yaml"]);

  project.write(tinyAgent("tiny", { system: "Be very brief." }));
  await project.run([...SELECTION, "--mode", "replay"]);
  await signalled(["cassette", "accept", "last"], "SIGTERM", ".tmp");
  expect(listed("recordings/once/tiny")).toEqual(["scripted.json"]);
  expect(project.read("recordings/once/tiny/scripted.json")).toContain("Be very brief.");
});
