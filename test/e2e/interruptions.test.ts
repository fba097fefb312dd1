// Stops generated sessions at any event, resumes them, and demands what an undisturbed session gives.
// INTERRUPTIONS=200 tries more of them.

import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { agentCatalog } from "../../packages/agents/src/catalog.ts";
import { Abandonment } from "../../packages/core/src/domain/stop.ts";
import { allChecks } from "../../packages/core/src/domain/summary.ts";
import { runInProcess } from "../../packages/core/src/run/in-process.ts";
import { planRun } from "../../packages/core/src/run/planning/plan.ts";
import { RunStore } from "../../packages/core/src/run/store/store.ts";
import { ratings } from "../support/judge.ts";
import { callTool, say, startModel } from "../support/model.ts";
import { plugins } from "../support/plugins.ts";
import { createProject } from "../support/project.ts";

const RUNS = Number(process.env.INTERRUPTIONS ?? 4);

/** One turn and no history. It waits out a 429, and dies on any other error. */
const FRAGILE_AGENT = {
  "fragile/agent.yaml": {
    id: "fragile",
    calibrate: false,
    command: ["node", "{dir}/main.mjs", "{prompt}"],
    tools: { bash_exec: "run" },
  },
  "fragile/main.mjs": `
    import { execSync } from "node:child_process";
    const tools = [{ type: "function", function: { name: "bash_exec", parameters: { properties: { command: {} } } } }];
    const messages = [{ role: "user", content: process.argv[2] }];
    for (;;) {
      const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
        method: "POST",
        headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY },
        body: JSON.stringify({ model: "any", messages, tools }),
      });
      if (response.status === 429) continue;
      const { message } = (await response.json()).choices[0];
      if (!message.tool_calls) { console.log(message.content); break; }
      const [call] = message.tool_calls;
      execSync(JSON.parse(call.function.arguments).command);
      messages.push(message, { role: "tool", tool_call_id: call.id, content: "ok" });
    }`,
};

const FAULTS = {
  none: [],
  survivable: [{ type: "rate_limit", at: 1, retryAfter: "10ms" }],
  "fatal to a fragile agent": [
    { type: "rate_limit", at: 0, retryAfter: "10ms" },
    { type: "server_error", at: 3 },
  ],
  "out of reach": [{ type: "server_error", at: 9 }],
};

const sessions = fc.record({
  agent: fc.constantFrom("reference", "fragile/agent.yaml"),
  turns: fc.array(fc.constantFrom(...Object.keys(FAULTS)), { minLength: 1, maxLength: 2 }),
  /** It fails the first time that it is run, and never again. */
  flakyCheck: fc.constantFrom("nowhere", "after turn 0", "at the end"),
  judge: fc.boolean(),
});
/** `at` is a place among the events of the session, in percent. */
const stops = fc.array(
  fc.record({ at: fc.integer({ min: 0, max: 99 }), how: fc.constantFrom("Ctrl-C", "daemon stop") }),
  { minLength: 1, maxLength: 2 },
);

function suiteOf({ turns, flakyCheck }, marker: string) {
  const flaky = { type: "command", run: `test -e ${marker} || { touch ${marker}; exit 1; }` };
  return {
    id: "sample",
    turns: turns.map((faults, turn) => ({
      prompt: `Do step ${turn}.`,
      faults: FAULTS[faults],
      checks: [
        { type: "command", run: `test "$(cat log-${turn})" = "$(printf 'x\\nx')"` },
        ...(flakyCheck === "after turn 0" && turn === 0 ? [flaky] : []),
      ],
    })),
    checks: flakyCheck === "at the end" ? [flaky, { type: "reply_given" }] : [],
  };
}

/** Appends two lines in each turn, so that a command which is run twice shows. */
function replyTo({ body: { model, messages } }) {
  if (model === "judge") return ratings(4);
  const prompt = messages.findLastIndex(({ role }) => role === "user");
  const turn = /\d/.exec(messages[prompt].content)[0];
  const done = messages.slice(prompt).filter(({ role }) => role === "tool").length;
  if (done === 2) return say("Done.");
  return callTool("bash_exec", { command: `echo x >> log-${turn}` }, `call_${turn}_${done}`);
}

const resultOf = (summary) => ({
  verdict: summary.end.verdict,
  message: summary.end.message,
  leftJournal: summary.end.journalDiverged,
  checks: allChecks(summary).map(({ type, verdict }) => `${type} ${verdict}`),
  score: summary.judgement?.score,
});

async function bench() {
  const project = createProject(FRAGILE_AGENT);
  const model = await startModel(replyTo);
  const store = new RunStore(project.state);
  const marker = join(project.root, "flaked");

  /** Runs the session to its end, through one attempt for each of `stopsAt` and then a last one. */
  return async function play(session, stopsAt = []) {
    rmSync(marker, { force: true });
    model.requests.length = 0;
    project.write({ "suite.yaml": suiteOf(session, marker) });
    const inProject = (name) => (name.endsWith(".yaml") ? join(project.dir, name) : name);
    const request = {
      suites: [inProject("suite.yaml")],
      agents: [inProject(session.agent)],
      baseUrl: model.url,
      judge: session.judge ? "judge" : undefined,
      sandbox: "off",
    };
    const run = await planRun(request, {
      catalog: agentCatalog,
      plugins,
      env: project.env,
      cwd: project.dir,
    });
    store.create(run);
    const attempts = [];
    for (const stop of [...stopsAt, undefined]) {
      const stopper = new AbortController();
      const events = [];
      const onEvent = (_plan, { type }) => {
        if (events.push(type) - 1 !== stop?.event) return;
        stopper.abort(stop.how === "daemon stop" ? new Abandonment("stopped") : undefined);
      };
      const options = {
        store,
        catalog: agentCatalog,
        plugins,
        signal: stopper.signal,
        onEvent,
        warn: () => {},
      };
      const { summaries } = await runInProcess(run, options);
      attempts.push({ summary: summaries[0], events });
    }
    const { summary, events } = attempts.at(-1);
    return { ...resultOf(summary), events, requests: model.requests.length };
  };
}

test("a session that is stopped anywhere ends as an undisturbed one", {
  timeout: 90_000 + RUNS * 20_000,
}, async () => {
  const play = await bench();
  const property = fc.asyncProperty(sessions, stops, async (session, wanted) => {
    const { events, requests, ...undisturbed } = await play(session);
    const stopsAt = wanted.map(({ at, how }) => ({
      how,
      event: Math.floor((at * events.length) / 100),
    }));
    const { events: _, requests: asked, ...resumed } = await play(session, stopsAt);
    expect(resumed).toEqual(undisturbed);
    // Only a reply that was under way at a stop may be asked for again.
    expect(asked).toBeLessThanOrEqual(requests + stopsAt.length);
  });
  await fc.assert(property, { seed: 16, numRuns: RUNS, endOnFailure: true });
});

const PLAIN = { agent: "reference", turns: ["none"], flakyCheck: "nowhere", judge: false };

test.each([
  [
    "an agent that dies on its second fault",
    { agent: "fragile/agent.yaml", turns: ["fatal to a fragile agent"] },
    "tool_result",
    "daemon stop",
    "failed",
  ],
  [
    "a fault that never struck",
    { turns: ["out of reach", "none"] },
    "turn_start",
    "Ctrl-C",
    "unverified",
  ],
  [
    "a final check that flaked, before the judge",
    { flakyCheck: "at the end", judge: true },
    "check",
    "daemon stop",
    "failed",
  ],
])("%s is not forgotten", async (_name, more, lastEvent, how, verdict) => {
  const play = await bench();
  const session = { ...PLAIN, ...more };
  const { events, requests: _, ...undisturbed } = await play(session);
  expect(undisturbed.verdict).toBe(verdict);
  expect(await play(session, [{ how, event: events.lastIndexOf(lastEvent) }])).toMatchObject(
    undisturbed,
  );
});
