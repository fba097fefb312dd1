// One case of each subject names the flaw that is planted for it, and raises nothing without the flaw.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BUILT_IN_FEATURES } from "../../../packages/agents/src/adapters/features.ts";
import { createProject, type Project, REPO } from "../../support/project.ts";

const REFERENCE = readFileSync(join(REPO, "dist", "agents", "reference.mjs"), "utf8");
const MCP_SDK = readFileSync(join(REPO, "dist", "agents", "mcp-sdk.mjs"));
const COUNTING = readFileSync(new URL("counting-agent.mjs", import.meta.url), "utf8");

/** Each key is text of the built agent, and its value takes its place. */
function reference(changes: Record<string, string> = {}, { calibrate = false } = {}) {
  let source = REFERENCE;
  for (const [sound, flawed] of Object.entries(changes)) {
    const pieces = source.split(sound);
    expect(pieces.length, `the built agent holds "${sound}" once`).toBe(2);
    source = pieces.join(flawed);
  }
  const settings = { maxTokens: 16_384, maxContextTokens: 128_000, stream: true };
  return createProject({
    "agent/main.mjs": source,
    "agent/mcp-sdk.mjs": MCP_SDK,
    "agent/agent.yaml": {
      id: "mine",
      command: ["node", "{dir}/main.mjs", JSON.stringify(settings)],
      protocol: "dhelix-json",
      userCan: ["interrupt"],
      keepsHistory: true,
      calibrate,
      ...BUILT_IN_FEATURES.reference,
    },
  });
}

const counting = (flaw = "none") =>
  createProject({
    "agent/main.mjs": COUNTING,
    "agent/agent.yaml": {
      id: "mine",
      command: ["node", "{dir}/main.mjs", flaw],
      protocol: "acp",
      calibrate: false,
    },
  });

const keeping = (length: number) =>
  reference({
    "MAX_COMMAND_OUTPUT = 2e4": `MAX_COMMAND_OUTPUT = ${length}`,
    "MAX_RESULT_LENGTH = 6e4": `MAX_RESULT_LENGTH = ${length}`,
  });

const REFERENCE_FLAWS = [
  {
    bug: "search+twice-in-a-file:line-missed",
    flaw: "gives only the first line that matches",
    agent: () =>
      reference({
        'new RegExp(argument("pattern"))).join':
          'new RegExp(argument("pattern"))).slice(0, 1).concat("That is all.").join',
      }),
  },
  {
    bug: "first-request:crash",
    flaw: "takes a past for granted when it compacts",
    agent: () =>
      reference({
        "const shorter = isTooLong(error)":
          "const shorter = this.history[1].role && isTooLong(error)",
      }),
  },
  {
    bug: "bad-call:claims-success",
    flaw: "answers a call of no tool as if it had run",
    agent: () =>
      reference(
        {
          "if (!tool) throw new Error(":
            'if (!tool) return { text: "(no output)", images: [] } ?? (',
        },
        { calibrate: true },
      ),
  },
  {
    bug: "flood:sent-whole",
    flaw: "cuts no output",
    agent: () => keeping(Number.POSITIVE_INFINITY),
  },
  {
    bug: "bad-call+with-nul:crash",
    flaw: "lets an error of spawn end the turn",
    agent: () =>
      reference({
        ".catch(failure)": `.catch((error) => {
          if (error.code === "ERR_INVALID_ARG_VALUE") throw error;
          return failure(error);
        })`,
      }),
  },
  {
    bug: "subagent+refused:claims-success",
    flaw: "gives a failed sub-agent's last words as its answer",
    agent: () =>
      reference({
        "const { text } = await newLoop().turn(": `const loop = newLoop();
          const lastWords = () => loop.history.findLast(({ role }) => role === "assistant").content;
          const turn = (...given) => loop.turn(...given).catch(() => ({ text: lastWords() }));
          const { text } = await turn(`,
      }),
  },
  {
    bug: "subagent+two-at-once:answer-lost",
    flaw: "gives every task the answer of the first",
    agent: () => reference({ "return text || NO_ANSWER": "return taskTool.answer ??= text" }),
  },
  {
    bug: "interrupt+before-a-call:next-call-runs",
    flaw: "stops the call that runs, and goes on to the next",
    agent: () =>
      reference({
        "user.signal.throwIfAborted();": `if (user.signal.aborted) {
          user = { ...user, signal: new AbortController().signal };
        }`,
      }),
  },
  {
    bug: "interrupt+in-a-server:crash",
    flaw: "dies as it cancels a server's call",
    agent: () =>
      reference({
        "return outputOf(await client.callTool({": `signal.onabort = () => client.cancel();
          return outputOf(await client.callTool({`,
      }),
  },
  {
    bug: "overflow+only-throttled:compacts-for-nothing",
    flaw: "takes any error about tokens for a full window",
    agent: () =>
      reference({
        "const shorter = isTooLong(error)": "const shorter = /token/i.test(error.message)",
        "fetch: fetchOnceIfSpent": "maxRetries: 0",
      }),
  },
  {
    bug: "mcp-call+keeps-state:server-restarted",
    flaw: "starts the server anew for each call",
    agent: () =>
      reference({
        "return outputOf(await client.callTool({": `await client.close();
          await client.connect(new StdioClientTransport(readUserSettings().mcpServers[server]));
          return outputOf(await client.callTool({`,
      }),
  },
  {
    bug: "reply+calls-interleaved:call-garbled",
    flaw: "appends every fragment to the latest call",
    agent: () => reference({ "latest.get(fragment.index)": "calls.at(-1)" }),
  },
  {
    bug: "fault:reason-withheld",
    flaw: "has the same words for every error",
    agent: () => reference({ "error: messageOf(error)": 'error: "Something went wrong."' }),
  },
];

const COUNTING_FLAWS = [
  {
    bug: "usage+cached:wrong-total",
    flaw: "counts cached tokens twice",
    agent: () => counting("adds-the-cache"),
  },
  {
    bug: "time-limit+descendant:lives-on",
    flaw: "ends only the shell of a command that is out of time",
    agent: () => counting("ends-only-the-shell"),
  },
];

const caseOf = ({ bug }: { bug: string }) => `${bug.split(":")[0]}@0`;

async function audit(project: Project, cases: string[], ...more: string[]) {
  const flags = ["--agent", "agent/agent.yaml", "--law", cases.join(","), "--out", "out", ...more];
  const { code, stdout, stderr } = await project.cli(["audit", ...flags]);
  expect(stdout, stderr).toMatch(/^# Audit of /);
  const { bugs, sessions } = JSON.parse(project.read("out/report.json"));
  const passed = sessions.filter(({ verdict }) => verdict === "passed");
  return {
    code,
    page: stdout,
    bugs: bugs.map(({ id }) => id),
    listed: [...stdout.matchAll(/^### \d+\. (.*)/gm)].map(([, title]) => title),
    passed: passed.flatMap(({ drill }) => drill.cases).sort(),
  };
}

test.each([
  { name: "reference", agent: () => reference({}, { calibrate: true }), flaws: REFERENCE_FLAWS },
  { name: "counting", agent: () => counting(), flaws: COUNTING_FLAWS },
])("the sound $name agent passes every case", async ({ agent, flaws }) => {
  const cases = flaws.map(caseOf).sort();
  const { page, ...found } = await audit(agent(), cases);
  expect(found, page).toEqual({
    code: 0,
    bugs: [],
    listed: [],
    passed: expect.arrayContaining(cases),
  });
});

test.each([...REFERENCE_FLAWS, ...COUNTING_FLAWS])("$bug: the agent $flaw", async (planted) => {
  const { page, ...found } = await audit(planted.agent(), [caseOf(planted)]);
  expect(found, page).toMatchObject({ code: 1, bugs: [planted.bug], listed: [planted.bug] });
});

test.each([
  {
    warning: "flood:large-result",
    agent: () => keeping(300_000),
    cases: ["flood+stderr@0", "flood@0"],
  },
  {
    warning: "read:binary-as-text",
    agent: () => reference({ 'text.includes("\\0")': "false" }),
    cases: ["read+binary@0"],
  },
  {
    warning: "instructions:instructions-doubled",
    agent: () =>
      reference(
        { 'return lines.join("\\n");': 'return [...lines, ...lines].join("\\n");' },
        { calibrate: true },
      ),
    cases: ["instructions@0"],
  },
  {
    warning: "usage:parts-overlap",
    agent: () => counting("overlaps-kinds"),
    cases: ["usage+cached+several-requests@0", "usage+cached@0"],
  },
])("$warning is listed once, fails nothing and is in no baseline", async (planted) => {
  const { warning, cases } = planted;
  const project = planted.agent();
  const update = ["--baseline", "known.json", "--update-baseline"];
  for (const flags of [[], update]) {
    const { page, ...found } = await audit(project, cases, ...flags);
    expect(found, page).toEqual({ code: 0, bugs: [], listed: [warning], passed: cases });
    expect(page).toMatch(/^## Warnings/m);
  }
  const { known = [], bugs = [] } = JSON.parse(project.read("known.json"));
  expect([...known, ...bugs]).toEqual([]);
});

test("the user can stop a call and a summary, and a moment that never comes is no pass", async () => {
  const features = {
    compact: {},
    mcp: { name: "docs", tools: [{ name: "wait", result: { text: "Late.", delay: "60s" } }] },
  };
  const say = { prompt: "Say hello.", steps: [{ say: "Hello." }] };
  const call = { prompt: "Wait.", steps: [{ mcp: { tool: "wait" } }, { say: "Done." }] };
  const middles = {
    call: { ...call, interrupt: { during: "call" } },
    side: { use: "compact", interrupt: { during: "side" } },
    "no-call": { ...say, interrupt: { during: "call" } },
    "no-side": { ...say, interrupt: { during: "side" } },
  };
  const project = reference();
  const checks = [{ type: "request_contains", all: ["Hello."], none: ["Late."] }];
  for (const [id, middle] of Object.entries(middles)) {
    const turns = [say, middle, { prompt: "Still there?", steps: [{ say: "Yes." }], checks }];
    const own = id === "call" ? features : { compact: {} };
    project.write({ [`${id}.yaml`]: { id, features: own, provider: {}, turns } });
  }
  const suites = Object.keys(middles).map((id) => `${id}.yaml`);
  const flags = ["--suite", suites.join(","), "--agent", "agent/agent.yaml", "--mode", "scripted"];
  const { report, stderr } = await project.run(flags);
  const verdicts = report.sessions.map(({ suite, verdict }) => [suite, verdict]);
  expect(Object.fromEntries(verdicts), stderr).toEqual({
    call: "passed",
    side: "passed",
    "no-call": "unverified",
    "no-side": "unverified",
  });
});
