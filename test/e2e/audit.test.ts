// The audits that take longer are in test/slow/drills.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { createProject, REPO } from "../support/project.ts";

test("two cases of one bug are one entry, whose command shows it again", async () => {
  const project = createProject();
  const switchable = join(REPO, "test", "slow", "drills", "agent");
  cpSync(switchable, join(project.dir, "agent"), { recursive: true });
  const sound = parse(project.read("agent/agent.yaml"));
  project.write({ "agent/agent.yaml": { ...sound, env: { FLAW: "edit-expands-dollars" } } });
  const cases = "edit@0,edit+tabs@0,edit+new-dollars@0,edit+new-dollars+tabs@0";
  const audit = ["audit", "--agent", "agent/agent.yaml", "--law", cases];
  const { code, stdout } = await project.cli(audit);
  expect(stdout.match(/^### .*/gm)).toEqual(["### 1. edit+new-dollars:wrong-bytes"]);
  expect(stdout).toContain("Seen in 2 cases");
  expect(code).toBe(1);

  const [, command] = /```sh\ndhelix-e2e run (.*)/.exec(stdout);
  expect((await project.run(command.split(" "))).session).toMatchObject({
    verdict: "failed",
    drill: { cases: ["edit+new-dollars@0"] },
  });
});

test.each([
  [["--update-baseline"], "Add --baseline FILE"],
  [["--seed", "1"], "Add --explore N"],
  [["--explore", "1", "--drill", "stall"], "takes no drill"],
  [["--quick", "--deep"], "--quick tries no new cases"],
  [["--law", "edit+clrf"], "crlf"],
  [["--baseline", "absent.json"], "--update-baseline"],
  [["--drill", "stal"], "stall"],
])("audit %j is refused, with the fix", async (flags, fix) => {
  const { code, stderr } = await createProject().cli(["audit", "--agent", "reference", ...flags]);
  expect(stderr).toContain(fix);
  expect(code).toBe(2);
});
