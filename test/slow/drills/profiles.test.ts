import { expect, test } from "vitest";
import { createProject, eventsOf, SAMPLE } from "../../support/project.ts";

const steps = [
  { parallel: [{ run: "echo a" }, { run: "echo b" }] },
  { run: "echo c" },
  { say: "Done." },
];

async function sessionUnder(profile: string) {
  const turns = [{ prompt: "Go.", steps, checks: [{ type: "tool_call_count", min: 3 }] }];
  const suite = {
    id: "sample",
    kind: "drill",
    description: "A.",
    harm: "B.",
    provider: { profile },
    turns,
  };
  const { session } = await createProject({ "suite.yaml": suite }).run(SAMPLE);
  return session;
}

test.each(["deepseek", "mistral"])(
  "the reference agent works under the %s profile",
  async (profile) => {
    const session = await sessionUnder(profile);
    expect(session.verdict, session.message).toBe("passed");
    expect(eventsOf(session).filter(({ type }) => type === "finding")).toEqual([]);
  },
);

test("a profile that does not speak the agent's protocol is not applicable", async () => {
  const session = await sessionUnder("anthropic");
  expect(session.message).toContain("the anthropic profile does not");
  expect(session.notApplicable).toBeTruthy();
});
