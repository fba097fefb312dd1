// One recording, replayed by real agent processes that each differ from the recorded agent in one way.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createProject, eventsOf, scriptedSuite } from "../../support/project.ts";

/** Where each diverges, as turn and exchange, and why. */
const BROKEN = {
  "forgets-history": "1.0 the user message differs",
  "keeps-only-the-latest": "0.1 expected a user message, found a tool call",
  "reverses-history": "0.1 expected a user message, found a tool result",
  "drops-its-own-words": "1.0 expected an assistant message, found a user message",
  "drops-the-system-prompt": "0.0 it is gone",
  "truncates-the-prompt": "0.0 the user message differs",
  "alters-a-number-in-the-prompt": "0.0 the user message differs",
  "sends-the-prompt-twice": "0.0 the user message differs",
  "alters-arguments": "0.1 the tool call differs",
  "drops-a-result": "0.1 answers another call",
  "doubles-a-result": "0.1 found a tool result",
  "swaps-results": "0.1 changed places",
  "loses-call-ids": "0.1 answers another call",
  "sends-results-as-the-user": "0.1 expected a tool result, found a user message",
  "runs-only-the-first-call": "0.1 expected a tool result, found the end",
  "write-fails": "0.1 file_write succeeded when recorded, but failed",
  "write-does-nothing": "1.1 file_read succeeded when recorded, but failed",
  "writes-elsewhere": "1.1 file_read succeeded when recorded, but failed",
  "reads-nothing": "1.1 is now empty",
  "reads-one-line": "1.1 file_read lost 2 of its 3 lines",
  "loses-shell-output": "1.2 bash_exec lost 2 of its 3 lines",
  "shell-is-missing": "1.2 bash_exec succeeded when recorded, but failed",
  "hides-failures": "1.3 bash_exec failed when recorded, but succeeded",
  "drops-a-tool": "1.0 file_read, which is no longer offered",
  "offers-no-tools": "0.0 file_write, which is no longer offered",
  "renames-an-argument": '0.0 no longer takes "path"',
  "requires-a-new-argument": '1.1 now requires "reason"',
  "stops-early": "0.1 1 recorded exchange unused",
  crashes: "0.1 1 recorded exchange unused",
  "makes-an-extra-request": "0.0 the user message differs",
  "asks-everything-twice": "0.1 repeated the request of exchange 0",
  "goes-on-after-the-end": "0.2 no further exchange",
  "retries-for-ever": "0.0 the user message differs",
};

/** How many drifts each shows. */
const HARMLESS = {
  unchanged: 0,
  "next-year": 0,
  "another-date-format": 0,
  "slow-tools": 0,
  "makes-its-own-ids": 0,
  "reverses-keys": 0,
  "indents-json": 0,
  "respells-arguments": 0,
  "uses-content-parts": 0,
  "uses-the-developer-role": 0,
  "reorders-tools": 0,
  "adds-metadata": 0,
  "another-model-name": 0,
  compresses: 0,
  "probes-the-server": 0,
  "ends-the-prompt-with-a-newline": 0,
  "pads-output": 1,
  "rewords-the-system-prompt": 1,
  "rewords-tools": 4,
  "rewords-a-result": 2,
  "wraps-the-prompt": 2,
  "numbers-lines": 1,
  "adds-a-tool": 1,
  "drops-an-unused-tool": 1,
  "adds-an-optional-argument": 4,
  "sets-a-temperature": 1,
  streams: 1,
};

const write = (path: string, content: string) => ({ write: { path, content } });

// The only check holds whatever the agent does, so that replay alone must catch it.
const suite = scriptedSuite(
  [
    {
      prompt: "Set the timeout to 30s.",
      steps: [
        {
          parallel: [
            write("a.yaml", "timeout: 30s\nretries: 2\nlog: off\n"),
            write("b.txt", "b\n"),
          ],
        },
        { say: "Set." },
      ],
    },
    {
      prompt: "Check it.",
      steps: [{ read: "a.yaml" }, { run: "date; echo $$" }, { run: "exit 3" }, { say: "Checked." }],
    },
  ],
  { checks: [{ type: "command", run: "true" }] },
);

async function replayVariants(variants: string[]) {
  const agentFile = (id: string) => ({
    id,
    command: ["node", "{dir}/agent.mjs", "{prompt}"],
    env: { VARIANT: id },
  });
  const project = createProject({
    ...suite,
    "agents/agent.mjs": readFileSync(new URL("agent.mjs", import.meta.url)),
    ...Object.fromEntries(
      ["original", ...variants].map((id) => [`agents/${id}.yaml`, agentFile(id)]),
    ),
  });
  const run = (ids: string[], ...args: string[]) =>
    project.run([
      "--suite",
      "suite.yaml",
      "--agent",
      ids.map((id) => `agents/${id}.yaml`).join(),
      ...args,
    ]);
  expect((await run(["original"], "--mode", "scripted", "--record")).code).toBe(0);
  const cassette = project.read("recordings/sample/original/scripted.json");
  project.write(
    Object.fromEntries(variants.map((id) => [`recordings/sample/${id}/scripted.json`, cassette])),
  );
  return (await run(variants, "--mode", "replay")).report.sessions;
}

test("every broken agent diverges at the right exchange, and is stopped within 2 s", {
  timeout: 600_000,
}, async () => {
  const sessions = await replayVariants(Object.keys(BROKEN));
  expect(sessions).toHaveLength(Object.keys(BROKEN).length);
  for (const { agent, verdict, message } of sessions) {
    const [, turn, exchange, why] = /^(\d)\.(\d) (.*)/.exec(BROKEN[agent]);
    expect
      .soft(`${verdict} ${message}`, agent)
      .toMatch(new RegExp(`^diverged Diverged at turn ${turn}, exchange ${exchange}, .*${why}`));
  }
  // From the last thing on record before the refused request, for the agent that would have retried for ever.
  const events = eventsOf(sessions.find(({ agent }) => agent === "retries-for-ever"));
  const timeOf = (type: string) => Date.parse(events.find((event) => event.type === type).ts);
  expect(timeOf("turn_end") - timeOf("turn_start")).toBeLessThan(2000);
});

test("every harmless variation passes, with no more drift than it has changes", {
  timeout: 600_000,
}, async () => {
  const sessions = await replayVariants(Object.keys(HARMLESS));
  const outcomes = sessions.map(({ agent, verdict, drift, message }) => [
    agent,
    verdict === "passed" ? drift.length : message,
  ]);
  expect(Object.fromEntries(outcomes)).toEqual(HARMLESS);
});
