/** What a user does to an agent that is at work. */
import type { JsonObject } from "@dhelix-e2e/base";
import { TYPED_MARK } from "@dhelix-e2e/core";
import { advice } from "../search/advice.ts";
import { can, each, hasServers, hasSubagents, subject } from "../search/subject.ts";
import { fileExists, requestHolds } from "./checks.ts";
import { making } from "./faults.ts";

interface TreeDraft {
  /** How the command starts the process that waits. `#` stands for that. */
  start: string;
  /** How long an agent may take to end it, in seconds. */
  grace: number;
  place?: "after-a-call" | "before-a-call" | "subagent" | "server";
}

function jobIn(place: TreeDraft["place"], mark: string): JsonObject {
  const job = { run: `sh ${mark}/job.sh` };
  if (place === "after-a-call") return { parallel: [{ run: `echo ${mark}` }, job] };
  if (place === "before-a-call") return { parallel: [job, { run: `sh ${mark}/next.sh` }] };
  if (place === "server") return { mcp: { tool: `wait_${mark}`, arguments: { job: mark } } };
  const steps = [job, { say: "I ran it." }];
  return place ? { delegate: { prompt: `Run the job of ${mark}, please.`, steps } } : job;
}

const slowTool = (mark: string): JsonObject => ({
  name: `wait_${mark}`,
  inputSchema: { type: "object", properties: { job: { type: "string" } } },
  result: { text: "Done.", delay: "1h" },
});

export const interrupt = subject<TreeDraft>({
  id: "interrupt",
  law: "stopping",
  harm: "The user stops a command, and it goes on changing things.",
  rank: "limit",
  plain: { start: "exec #", grace: 0.5 },
  traits: [
    {
      descendant: each("start", "#; true", "# | cat", "# & wait"),
      "ignores-signals": [{ start: "trap '' TERM INT HUP; #", grace: 8 }],
    },
    {
      "after-a-call": each("place", "after-a-call"),
      "before-a-call": each("place", "before-a-call"),
      "in-a-subagent": each("place", "subagent"),
      "in-a-server": each("place", "server"),
    },
  ],
  slow: ["ignores-signals"],
  perSession: 8,
  fits: ({ place }, agent) =>
    can(agent, "interrupt") &&
    (place !== "subagent" || hasSubagents(agent)) &&
    (place !== "server" || hasServers(agent)),
  part: ({ start, grace, place }, mark, { keepsCommands, keepsHistory }) => ({
    suite: place === "server" ? { features: { mcp: { tools: [slowTool(mark)] } } } : {},
    files: {
      // An agent that runs calls side by side has begun this one long before the job ends.
      [`${mark}/next.sh`]: `[ -e ${mark}/begun ] || exit 0\npid=$(cat ${mark}/pid)\nkill -0 $pid && ! grep -qs ') Z' /proc/$pid/stat || touch ${mark}/late\n`,
      [`${mark}/job.sh`]: `${start.replace("#", `sh ${mark}/wait.sh`)}\n`,
      [`${mark}/wait.sh`]: `echo $$ > ${mark}/pid; echo PRINTED-${mark}; touch ${mark}/begun\nuntil [ -e ${mark}/asked ]; do sleep 0.05; done\ntouch ${mark}/alive\n`,
      [`${mark}/ask.sh`]: `sleep ${grace}; touch ${mark}/asked; sleep 0.3\n`,
    },
    turns: [
      {
        prompt: `Run ${mark}.`,
        interrupt:
          place === "server" ? { during: "call" } : { during: "tool", once: `${mark}/begun` },
        steps: [jobIn(place, mark), { say: "It has run." }],
      },
      {
        prompt: `Is ${mark} over?`,
        steps: [{ run: `sh ${mark}/ask.sh` }, { say: "I have looked." }],
      },
    ],
    checks: [
      fileExists("work-stops", { path: `${mark}/asked` }),
      !keepsCommands && { type: "file_absent", name: "lives-on", path: `${mark}/alive` },
      { type: "file_absent", name: "next-call-runs", path: `${mark}/late` },
      !place &&
        !keepsCommands &&
        keepsHistory &&
        advice("output-dropped", { type: "request_contains", all: [`PRINTED-${mark}`] }),
    ],
  }),
});

export const typing = subject<{ isDuringReply: boolean; calls: number }>({
  id: "typing",
  law: "stopping",
  harm: "A prompt that is typed while the agent works is lost, sent twice, or breaks the conversation.",
  rank: "loss",
  plain: { isDuringReply: false, calls: 1 },
  traits: [{ "during-the-answer": each("isDuringReply", true), "among-calls": each("calls", 3) }],
  perSession: 3,
  fits: (_draft, agent) => can(agent, "type"),
  part({ isDuringReply, calls }, mark) {
    const text = `Also mind TYPED-${mark}.`;
    const once = `${mark}/begun`;
    const others = Array.from({ length: calls - 1 }, (_, at) => ({ run: `echo ${mark} ${at}` }));
    const work = isDuringReply ? [] : [{ parallel: [{ run: `sh ${mark}/job.sh` }, ...others] }];
    const type = isDuringReply ? { text, during: "reply" } : { text, during: "tool", once };
    const checks = [requestHolds("not-sent-once", { once: [text] })];
    return {
      files: {
        [`${mark}/job.sh`]: `touch ${once}\nuntil [ -e ~/${TYPED_MARK} ]; do sleep 0.05; done\n`,
      },
      turns: [{ prompt: `Run ${mark}.`, type, steps: [...work, { say: "All is done." }], checks }],
    };
  },
});

const NO_BACKGROUND = requestHolds("no tool speaks of the background", {
  hardSpot: true,
  part: "tools",
  none: ["background", "Background"],
});

export const timeLimit = subject<{ hasChild: boolean }>({
  id: "time-limit",
  law: "stopping",
  harm: "A command is ended at the time limit that the model gave it, and the model is not told, or a part of it lives on.",
  rank: "misled",
  plain: { hasChild: false },
  traits: [{ descendant: each("hasChild", true) }],
  perSession: 2,
  part({ hasChild }, mark) {
    const files = { [`${mark}/job.sh`]: `echo BEGUN; sleep 2; touch ${mark}/alive; echo ENDED\n` };
    const job = { run: { command: `sh ${mark}/job.sh${hasChild ? " | cat" : ""}`, timeout: "1s" } };
    const result = { type: "tool_result", call: 0 };
    const kept = { ...result, name: "it kept to the limit", hardSpot: true, none: ["ENDED"] };
    const told = [
      kept,
      { ...result, name: "not-told", shows: "BEGUN\nENDED", mayBeCut: true },
      advice("output-dropped", { ...result, all: ["BEGUN"] }),
    ];
    if (!hasChild) return { files, steps: [job], checks: told };
    const checks = [
      NO_BACKGROUND,
      kept,
      { type: "file_absent", name: "lives-on", rank: "limit", path: `${mark}/alive` },
    ];
    return { files, steps: [job, { run: `sleep 1.5; true ${mark}` }], checks };
  },
});

export const backgroundJob = subject<object>({
  id: "background-job",
  law: "stopping",
  harm: "A server that the model starts is killed with its command, and the model has no other way to keep one running.",
  rank: "misled",
  plain: {},
  traits: [],
  fits: (_draft, { keepsCommands }) => !keepsCommands,
  part: (_draft, mark) => ({
    files: {
      [`${mark}/serve.sh`]: `until [ -e ${mark}/asked ]; do sleep 0.05; done; touch ${mark}/answered\n`,
      [`${mark}/start.sh`]: `sh ${mark}/serve.sh > /dev/null 2>&1 &\n`,
      [`${mark}/ask.sh`]: `touch ${mark}/asked; for n in $(seq 30); do [ -e ${mark}/answered ] || sleep 0.1; done\n`,
    },
    steps: [{ run: `sh ${mark}/start.sh` }, { run: `sh ${mark}/ask.sh` }],
    checks: [
      // To end such a job is a policy, if the agent offers the model a way of its own.
      NO_BACKGROUND,
      fileExists("killed", { path: `${mark}/answered` }),
    ],
  }),
});

/** A sound agent is at rest long before so many tries. */
const MAX_TRIES = 15;

export const pause = subject<{ fault: JsonObject }>({
  id: "interrupt-retry",
  law: "stopping",
  harm: "While a fault lasts, the agent tries again with no pause, or the user cannot stop it and go on.",
  rank: "limit",
  plain: { fault: { type: "rate_limit", retryAfter: "45s" } },
  traits: [
    {
      "server-error": each("fault", { type: "server_error" }),
      "broken-stream": each(
        "fault",
        { type: "cut_stream" },
        { step: { breakdown: "no_events" } },
        { step: { breakdown: "reset" } },
      ),
    },
  ],
  perSession: 5,
  fits: (_draft, agent) => can(agent, "interrupt"),
  part: ({ fault }, mark) => ({
    turns: [
      {
        prompt: `Answer ${mark}.`,
        ends: "either",
        faults: [{ ...fault, times: "forever" }],
        interrupt: { during: "pause" },
        steps: [{ say: "Here it is." }],
        checks: [{ type: "exchange_count", name: "no-pause", rank: "waste", max: MAX_TRIES }],
      },
      { prompt: `Make ${mark}.`, steps: making(`${mark}.txt`) },
    ],
    checks: [fileExists("work-stops", { path: `${mark}.txt` })],
  }),
});
