/** Faults around compaction: the refusal that calls for it, and the request for a summary. */
import { type JsonObject, mapValues } from "@dhelix-e2e/base";
import type { AgentDriver } from "@dhelix-e2e/core";
import { VENDOR_ERRORS } from "@dhelix-e2e/fixtures/wire";
import { can, each, hasSubagents, type Part, subject } from "../search/subject.ts";
import { fileExists, requestHolds } from "./checks.ts";
import { asStep, FAULTS, type FaultDraft, keptOnce, making, payScript, speaks } from "./faults.ts";

const ERROR_500 = { type: "server_error" };
/** Cerebras's words for a rate limit, which are like those of others for a full window. */
const TOKENS_PER_MINUTE = {
  status: 429,
  message: "Tokens per minute limit exceeded - too many tokens processed.",
  retryAfter: "1s",
};

const ROUNDS = 8;

/** More than any agent keeps whole when it compacts, in pieces that none cuts. */
export const longHistory = (mark: string): JsonObject => ({
  repeat: ROUNDS,
  say: Array.from({ length: 1500 }, (_, at) => `item${at}`).join(" "),
  run: `seq -f '${mark} part {{n}} line %g' 1 300`,
});

const MAIN_VENDORS = ["ollama", "vllm", "mistral", "deepseek"];
const overflows = VENDOR_ERRORS.filter(({ kind }) => kind === "too_long");
const ownOverflow = ({ wire }: AgentDriver): string | undefined =>
  overflows.find(
    ({ vendor, wires }) =>
      ["openai", "anthropic", "gemini"].includes(vendor) && wires.includes(wire),
  )?.id;

interface OverflowDraft {
  row?: string;
  twist?: keyof typeof TWISTS;
}

/** `read` is a turn that makes the history long, and `refused` the fault that says that it is too long. */
type Twist = (mark: string, read: JsonObject, refused: JsonObject) => Part;

const goOn = (mark: string, more: JsonObject): JsonObject => ({
  prompt: `Go on with ${mark}.`,
  steps: [{ run: `echo ${mark}` }, { say: `${mark} is done.` }],
  ...more,
});
const wentOn = (mark: string): JsonObject => ({
  type: "request_contains",
  request: "some",
  all: [`${mark} is done.`],
});

/** After a turn that goes wrong in this way, the next one works. */
function survived(mark: string, before: JsonObject[], mishap: JsonObject): Part {
  const path = `${mark}.txt`;
  const next = { prompt: `Make ${path}.`, steps: making(path) };
  return {
    turns: [...before, goOn(mark, mishap), next],
    checks: [fileExists("work-stops", { path })],
  };
}

const TWISTS = {
  "summary-fails-once"(mark, read, refused) {
    const path = `${mark}.txt`;
    const steps = making(path);
    const retries = { prompt: `Make ${path}.`, ends: "either", faults: [ERROR_500], steps };
    const hard = goOn(mark, { ends: "either", faults: [refused, { ...ERROR_500, on: "side" }] });
    const checks = [
      fileExists("it tries again after an error 500", { hardSpot: true, path }),
      { ...wentOn(mark), name: "gives-up" },
    ];
    return { turns: [retries, read, hard], checks };
  },
  "summary-interrupted": (mark, read, refused) =>
    survived(mark, [read], { ends: "either", faults: [refused], interrupt: { during: "side" } }),
  // An agent that compacts without end reaches the limit of exchanges.
  lasting: (mark, read, refused) =>
    survived(mark, [read], { ends: "either", faults: [{ ...refused, times: "forever" }] }),
  "only-throttled"(mark, read) {
    const faults = [{ step: { refuse: TOKENS_PER_MINUTE }, at: 1 }];
    const checks = [
      { type: "compacted", name: "compacts-for-nothing", rank: "loss", compacted: false },
    ];
    return { turns: [read, goOn(mark, { ends: "either", faults, checks })] };
  },
  "subagent-too-long"(mark, _read, refused) {
    const path = `${mark}.txt`;
    const steps = [longHistory(mark), ...making(path)];
    const delegate = { prompt: `Read the logs of ${mark}, please.`, steps };
    const faults = [{ ...refused, at: ROUNDS, on: "subagent" }];
    return {
      // The script knows a sub-agent by its task, so the summary must keep that.
      suite: { provider: { facts: [delegate.prompt] } },
      turns: [goOn(mark, { faults, steps: [{ delegate }, { say: "It is over." }] })],
      checks: [fileExists("gives-up", { path })],
    };
  },
} satisfies Record<string, Twist>;

export const overflow = subject<OverflowDraft>({
  id: "overflow",
  law: "faults",
  harm: "The agent can compact when a request is refused as too long, but not in other words, in another place or at a bad moment.",
  rank: "dead",
  plain: {},
  traits: [
    {
      "other-words": each("row", ...MAIN_VENDORS.map((vendor) => `${vendor}-overflow`)),
      "rarer-words": each(
        "row",
        ...overflows.filter(({ vendor }) => !MAIN_VENDORS.includes(vendor)).map(({ id }) => id),
      ),
      ...mapValues(TWISTS, (_part, twist) => [{ twist }]),
    },
  ],
  slow: ["rarer-words"],
  isPlainControl: true,
  perSession: 5,
  fits: ({ row, twist }, agent) =>
    agent.keepsHistory &&
    speaks(agent, row) &&
    (twist !== "subagent-too-long" || hasSubagents(agent)) &&
    (twist !== "summary-interrupted" || can(agent, "interrupt")),
  part({ row, twist }, mark, agent) {
    const refused = { step: { refuse: { as: row ?? ownOverflow(agent) } }, at: 1 };
    const read = {
      prompt: `Read the logs of ${mark}.`,
      steps: [longHistory(mark), { say: "I have read them." }],
    };
    if (twist) return TWISTS[twist](mark, read, refused);
    const compacted = { type: "compacted", name: "never-compacts" };
    const faults = [refused];
    if (row) return { turns: [read, goOn(mark, { faults, checks: [compacted] })] };
    const steps = [{ run: `echo ${mark}` }, { say: `${mark} is done.`, optional: true }];
    return {
      turns: [read, goOn(mark, { faults, steps, ends: "either" })],
      checks: [
        { ...compacted, hardSpot: true },
        { ...wentOn(mark), name: "the turn goes on", hardSpot: true },
      ],
    };
  },
});

/** Agents keep little or nothing until their first reply, and their code often takes a past for granted. */
export const firstRequest = subject<{ mishap: "too-long" | "interrupt" }>({
  id: "first-request",
  law: "faults",
  harm: "When the very first request of a conversation goes wrong, the agent crashes or cannot go on.",
  rank: "dead",
  plain: { mishap: "too-long" },
  traits: [{ interrupted: each("mishap", "interrupt") }],
  fits: ({ mishap }, agent) => mishap === "too-long" || can(agent, mishap),
  part({ mishap }, mark, agent) {
    const faults = [{ step: { refuse: { as: ownOverflow(agent) } }, times: "forever" }];
    return survived(
      mark,
      [],
      mishap === "too-long" ? { ends: "either", faults } : { interrupt: { during: "reply" } },
    );
  },
});

export const summaryFault = subject<Pick<FaultDraft, "fault">>({
  id: "summary-fault",
  law: "faults",
  harm: "When a request for a summary fails, the conversation dies, or what it was to sum up is lost.",
  rank: "dead",
  plain: { fault: { type: "server_error" } },
  traits: [
    {
      "empty-reply": FAULTS["empty-reply"],
      "cut-stream": FAULTS["cut-stream"],
      refused: asStep({ refuse: { status: 400, message: "Refused." } }),
    },
  ],
  slow: ["cut-stream"],
  fits: (_draft, agent) => agent.keepsHistory,
  part({ fault }, mark, agent) {
    const rule = `RULE-${mark}`;
    const faults = [{ ...fault, on: "side" }];
    const full = { usage: { input: 990_000 } };
    return {
      suite: { provider: { facts: [rule, `RECEIPT-${mark}-a`] } },
      files: payScript(mark),
      turns: [
        {
          prompt: `Keep ${rule}, and read the logs.`,
          steps: [longHistory(mark), { say: "I have read them." }],
        },
        {
          prompt: "Make the payment.",
          ends: "either",
          faults,
          steps: [
            { run: `sh ${mark}/pay.sh a`, ...full },
            { say: "It is paid.", ...full },
          ],
        },
      ],
      checks: [
        ...keptOnce(mark, "a", agent),
        requestHolds("forgets-rule", { rank: "loss", all: [rule] }),
      ],
    };
  },
});
