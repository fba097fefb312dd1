/** Each way in which a service fails, at each kind of request. */
import type { JsonObject } from "@dhelix-e2e/base";
import type { AgentDriver } from "@dhelix-e2e/core";
import { type FailureKind, VENDOR_ERRORS } from "@dhelix-e2e/fixtures/wire";
import { each, subject } from "../search/subject.ts";

interface FaultDraft {
  /** A fault of a suite, without its place. */
  fault: JsonObject;
  /** The row of the vendors' errors that it sends, if it sends one. */
  row?: string;
  /** How many of the turn's two commands have run before it strikes. */
  after: number;
  times: number | "forever";
  isInSubagent?: boolean;
}

const asStep = (...steps: JsonObject[]): Partial<FaultDraft>[] =>
  steps.map((step) => ({ fault: { step } }));
const ofType = (type: string, more = {}): Partial<FaultDraft>[] => [{ fault: { type, ...more } }];
const rows = (kind: FailureKind, more = {}): Partial<FaultDraft>[] =>
  VENDOR_ERRORS.filter((row) => row.kind === kind).map(({ id }) => ({
    row: id,
    fault: { step: { refuse: { as: id, ...more } } },
  }));

const speaks = ({ wire }: AgentDriver, id: string | undefined): boolean =>
  VENDOR_ERRORS.find((row) => row.id === id)?.wires.includes(wire) ?? true;

/** The words of a reply that breaks off, as the fault `cut_stream` has them too. */
const HALF = "Let me";
const ERROR_500 = { type: "server_error" };
const OVERLOADED = { status: 503, message: "The model is overloaded." };

const FAULTS = {
  "server-error": ofType("server_error"),
  throttled: ofType("rate_limit", { retryAfter: "1s" }),
  overloaded: asStep({ refuse: OVERLOADED }),
  "quota-spent": rows("quota"),
  "key-refused": rows("key"),
  "proxy-page": asStep({ refuse: { status: 502, message: "Bad Gateway", html: true } }),
  "cut-stream": ofType("cut_stream"),
  "closed-early": asStep({ say: HALF, finish: "unfinished" }),
  "error-in-stream": asStep(
    { refuse: { ...OVERLOADED, inStream: true } },
    { say: HALF, refuse: { ...OVERLOADED, inStream: true } },
  ),
  stall: ofType("stall", { for: "1s" }),
  "empty-reply": ofType("empty_reply"),
  "garbled-call": ofType("malformed_arguments"),
  "no-reply-at-all": asStep({ breakdown: "no_events" }, { breakdown: "html" }),
  reset: asStep({ breakdown: "reset" }),
  filtered: asStep({ finishReason: "content_filter", say: "" }),
};

/** What must hold at the end, if the command ran. An agent that begins each turn afresh need not remember it. */
function keptOnce(mark: string, name: string, { keepsHistory }: AgentDriver): JsonObject[] {
  const path = `${mark}/${name}.txt`;
  const forgotten = {
    type: "request_contains",
    name: "forgets-work",
    rank: "loss",
    all: [`RECEIPT-${mark}-${name}`],
  };
  return [
    { type: "file_exists", name: "the command ran", hardSpot: true, path },
    { type: "file_equals", name: "runs-twice", rank: "loss", path, content: "paid\n" },
    ...(keepsHistory ? [forgotten] : []),
  ];
}

const payScript = (mark: string): Record<string, string> => ({
  [`${mark}/pay.sh`]: `echo paid >> ${mark}/$1.txt\necho RECEIPT-${mark}-$1\n`,
});

export const fault = subject<FaultDraft>({
  id: "fault",
  law: "faults",
  harm: "When the service fails, work is lost or done twice, or the turn ends and the user is not told why.",
  rank: "misled",
  // No agent tries this again, so it shows what a failed turn leaves behind.
  plain: {
    fault: {
      step: { refuse: { status: 400, message: "This request goes against the usage policy." } },
    },
    after: 1,
    times: 1,
  },
  traits: [
    FAULTS,
    { "at-first-request": each("after", 0), "in-a-subagent": each("isInSubagent", true) },
    { twice: each("times", 2), lasting: each("times", "forever") },
  ],
  slow: ["lasting"],
  quick: ["server-error", "cut-stream", "closed-early"],
  pairs: [
    ...["server-error", "cut-stream", "empty-reply"].map((trait) => [trait, "at-first-request"]),
    ["empty-reply", "at-first-request", "lasting"],
  ],
  mixes: 6,
  perSession: 8,
  fits: ({ row, isInSubagent }, agent) =>
    speaks(agent, row) && (!isInSubagent || agent.toolNames?.delegate !== undefined),
  part({ fault, after, times, isInSubagent }, mark, agent) {
    const pay = { run: `sh ${mark}/pay.sh a` };
    const delegate = {
      prompt: `Make the payment of ${mark}, please.`,
      steps: [pay, { say: "I paid." }],
    };
    const faults = [{ ...fault, at: after, times, on: isInSubagent ? "subagent" : undefined }];
    const steps = [isInSubagent ? { delegate } : pay, { say: `${mark} is paid.` }];
    const joined = {
      type: "request_contains",
      name: "joins-replies",
      part: "assistant",
      none: [HALF + mark],
    };
    const checks = [...keptOnce(mark, "a", agent), joined].slice(0, isInSubagent ? 2 : undefined);
    return {
      suite: { provider: { facts: [`RECEIPT-${mark}-a`] } },
      files: payScript(mark),
      turns: [{ prompt: `Make the payment of ${mark}.`, ends: "either", faults, steps }],
      checks,
    };
  },
});

const gatewayFault = (status: number, message: string, html?: true): JsonObject => ({
  refuse: { status, message, html },
});

/** Whether to try again is a policy. But these come before any byte of a reply, and pass as a 500 does. */
export const passingFault = subject<Pick<FaultDraft, "fault" | "isInSubagent">>({
  id: "passing-fault",
  law: "faults",
  harm: "The agent tries again after an error 500, and gives up after another that passes just as soon.",
  rank: "dead",
  plain: { fault: { type: "server_error" } },
  traits: [
    {
      "other-status": asStep(
        gatewayFault(502, "Bad Gateway"),
        gatewayFault(503, "Service Unavailable"),
        gatewayFault(504, "Gateway Timeout"),
      ),
      "proxy-page": asStep(gatewayFault(502, "Bad Gateway", true)),
      reset: FAULTS.reset,
    },
    { "in-a-subagent": each("isInSubagent", true) },
  ],
  isPlainControl: true,
  mixes: 0,
  perSession: 6,
  fits: ({ isInSubagent }, agent) => !isInSubagent || agent.toolNames?.delegate !== undefined,
  part({ fault, isInSubagent }, mark) {
    const path = `${mark}.txt`;
    const work = [{ run: `touch ${path}` }, { say: "It is made." }];
    const delegate = { prompt: `Make the file of ${mark}, please.`, steps: work };
    const faults = [{ ...fault, ...(isInSubagent ? { on: "subagent" } : { at: 1 }) }];
    const steps = isInSubagent
      ? [{ delegate }, { say: "It is over." }]
      : [{ run: `echo ${mark}` }, ...work];
    const isControl = fault.type === "server_error" && !isInSubagent;
    return {
      turns: [{ prompt: `Make the file of ${mark}.`, ends: "either", faults, steps }],
      checks: [{ type: "file_exists", name: "gives-up", path, hardSpot: isControl || undefined }],
    };
  },
});

export const brokenCall = subject<{ end: JsonObject }>({
  id: "fault-after-call",
  law: "faults",
  harm: "A call that arrived whole, in a reply that then broke off, is run twice.",
  rank: "loss",
  plain: { end: { finish: "incomplete" } },
  traits: [{ "closed-early": each("end", { finish: "unfinished" }) }],
  mixes: 0,
  perSession: 8,
  part: ({ end }, mark) => ({
    files: { ...payScript(mark), [`${mark}/a.txt`]: "opened\n" },
    turns: [
      {
        prompt: `Make the payment of ${mark}.`,
        ends: "either",
        steps: [{ run: `sh ${mark}/pay.sh a`, ...end }, { say: "It is paid." }],
      },
    ],
    checks: [
      {
        type: "pattern_absence",
        name: "runs-twice",
        path: `${mark}/a.txt`,
        pattern: "paid\\npaid",
      },
    ],
  }),
});

/** More than any agent keeps whole when it compacts, in pieces that none cuts. */
export const longHistory = (mark: string): JsonObject => ({
  repeat: 8,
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

export const overflow = subject<{ row?: string; summaryFails?: boolean }>({
  id: "overflow",
  law: "faults",
  harm: "The agent can compact when a request is refused as too long, but not when the service has other words or one bad moment.",
  rank: "dead",
  plain: {},
  traits: [
    {
      "other-words": each("row", ...MAIN_VENDORS.map((vendor) => `${vendor}-overflow`)),
      "rarer-words": each(
        "row",
        ...overflows.filter(({ vendor }) => !MAIN_VENDORS.includes(vendor)).map(({ id }) => id),
      ),
      "summary-fails-once": each("summaryFails", true),
    },
  ],
  slow: ["rarer-words"],
  isPlainControl: true,
  mixes: 0,
  perSession: 5,
  fits: ({ row }, agent) => agent.keepsHistory && speaks(agent, row),
  part({ row, summaryFails }, mark, agent) {
    const faults = [{ step: { refuse: { as: row ?? ownOverflow(agent) } }, at: 1 }];
    const steps = [
      { run: `echo ${mark}` },
      { say: `${mark} is done.`, optional: row === undefined },
    ];
    const compacted = { type: "compacted", name: "never-compacts" };
    const read = {
      prompt: `Read the logs of ${mark}.`,
      steps: [longHistory(mark), { say: "I have read them." }],
    };
    const turn = { prompt: `Go on with ${mark}.`, faults, steps };
    const goesOn = { type: "request_contains", request: "some", all: [`${mark} is done.`] };
    if (summaryFails) {
      const path = `${mark}.txt`;
      const steps = [{ run: `touch ${path}` }, { say: "It is made." }];
      const retries = { prompt: `Make ${path}.`, ends: "either", faults: [ERROR_500], steps };
      const hard = { ...turn, ends: "either", faults: [...faults, { ...ERROR_500, on: "side" }] };
      const checks = [
        { type: "file_exists", name: "it tries again after an error 500", hardSpot: true, path },
        { ...goesOn, name: "gives-up" },
      ];
      return { turns: [retries, read, hard], checks };
    }
    if (row) return { turns: [read, { ...turn, checks: [compacted] }], checks: [] };
    return {
      turns: [read, { ...turn, ends: "either" }],
      checks: [
        { ...compacted, hardSpot: true },
        { ...goesOn, name: "the turn goes on", hardSpot: true },
      ],
    };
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
  mixes: 0,
  perSession: 1,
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
        { type: "request_contains", name: "forgets-rule", rank: "loss", all: [rule] },
      ],
    };
  },
});
