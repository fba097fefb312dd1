/** Each way in which a service fails, at each kind of request. */
import { type JsonObject, mapValues } from "@dhelix-e2e/base";
import type { AgentDriver } from "@dhelix-e2e/core";
import { type FailureKind, VENDOR_ERRORS } from "@dhelix-e2e/fixtures/wire";
import { advice } from "../search/advice.ts";
import { each, hasSubagents, subject } from "../search/subject.ts";
import { fileEquals, fileExists, requestHolds } from "./checks.ts";

export interface FaultDraft {
  /** A fault of a suite, without its place. */
  fault: JsonObject;
  /** The row of the vendors' errors that it sends, if it sends one. */
  row?: string;
  /** How many of the turn's two commands have run before it strikes. */
  after: number;
  times: number | "forever";
  isInSubagent?: boolean;
  /** Whether one more try would help. Undefined where that is open. */
  passes?: boolean;
  /** The service's words are the user's only clue. */
  isOwnReason?: boolean;
}

export const asStep = (...steps: JsonObject[]): Partial<FaultDraft>[] =>
  steps.map((step) => ({ fault: { step } }));
const ofType = (type: string, more = {}): Partial<FaultDraft>[] => [{ fault: { type, ...more } }];
const ofRows = (...ids: string[]): Partial<FaultDraft>[] =>
  ids.map((row) => ({ row, fault: { step: { refuse: { as: row } } } }));
const ofKind = (kind: FailureKind): Partial<FaultDraft>[] =>
  VENDOR_ERRORS.filter((row) => row.kind === kind).flatMap(({ id }) => ofRows(id));

export const speaks = ({ wire }: AgentDriver, id: string | undefined): boolean =>
  VENDOR_ERRORS.find((row) => row.id === id)?.wires.includes(wire) ?? true;

/** The words of a reply that breaks off, as the fault `cut_stream` has them too. */
const HALF = "Let me";
const OVERLOADED = { status: 503, message: "The model is overloaded." };
const PROXY_PAGE = { refuse: { status: 502, message: "Bad Gateway", html: true } };

const BLANKS = [{ say: "\n" }, { think: "I only think." }];
const POLICY = { status: 400, message: "This request goes against the usage policy." };

/** Faults that an agent may put in words of its own. */
const wellKnown = <Name extends string>(
  passes: boolean | undefined,
  traits: Record<Name, Partial<FaultDraft>[]>,
): typeof traits =>
  mapValues(traits, (variants) =>
    variants.map((variant) => ({ ...variant, passes, isOwnReason: false })),
  );

const PASSING = wellKnown(true, {
  "server-error": ofType("server_error"),
  throttled: ofType("rate_limit", { retryAfter: "1s" }),
  overloaded: asStep({ refuse: OVERLOADED }),
  "proxy-page": asStep(PROXY_PAGE),
  "cut-stream": ofType("cut_stream"),
  "cut-in-reasoning": asStep({ think: "I begin to think.", finish: "incomplete" }),
  "closed-early": asStep(
    { say: HALF, finish: "unfinished" },
    { breakdown: "no_events" },
    { breakdown: "html" },
  ),
  "error-in-stream": asStep(
    { refuse: { ...OVERLOADED, inStream: true } },
    { say: HALF, refuse: { ...OVERLOADED, inStream: true } },
  ),
  stall: ofType("stall", { for: "1s" }),
  "empty-reply": ofType("empty_reply"),
  reset: asStep({ breakdown: "reset" }),
});

export const FAULTS = {
  ...PASSING,
  "error-in-stream": [
    ...PASSING["error-in-stream"],
    ...asStep({ refuse: { ...POLICY, inStream: true } }),
  ],
  ...wellKnown(false, { "quota-spent": ofKind("quota") }),
  ...wellKnown(undefined, {
    "key-refused": ofKind("key"),
    "garbled-call": ofType("malformed_arguments"),
    filtered: asStep({ finishReason: "content_filter", say: "" }),
  }),
  "reason-not-ascii": asStep({
    refuse: { status: 400, message: "요청이 사용 정책에 어긋나 거부되었습니다" },
  }),
  "reason-in-another-shape": ofRows("mistral-prefill", "ollama-arguments-invalid"),
};

/** What must hold at the end, if the command ran. An agent that begins each turn afresh need not remember it. */
export function keptOnce(mark: string, name: string, { keepsHistory }: AgentDriver): JsonObject[] {
  const path = `${mark}/${name}.txt`;
  const forgotten = requestHolds("forgets-work", {
    rank: "loss",
    all: [`RECEIPT-${mark}-${name}`],
  });
  return [
    fileExists("the command ran", { hardSpot: true, path }),
    fileEquals("runs-twice", { rank: "loss", path, content: "paid\n" }),
    ...(keepsHistory ? [forgotten] : []),
  ];
}

const opened = (mark: string): Record<string, string> => ({ [`${mark}/a.txt`]: "opened\n" });
const notTwice = (mark: string): JsonObject => ({
  type: "pattern_absence",
  name: "runs-twice",
  rank: "loss",
  path: `${mark}/a.txt`,
  pattern: "paid\\npaid",
});

/** The steps of a turn that leaves a file, if it comes to its end. */
export const making = (path: string): JsonObject[] => [
  { run: `touch ${path}` },
  { say: "It is made." },
];

export const payScript = (mark: string): Record<string, string> => ({
  [`${mark}/pay.sh`]: `echo paid >> ${mark}/$1.txt\necho RECEIPT-${mark}-$1\n`,
});

export const fault = subject<FaultDraft>({
  id: "fault",
  law: "faults",
  harm: "When the service fails, work is lost or done twice, or the turn ends and the user is not told why.",
  rank: "misled",
  // No agent tries this again, so it shows what a failed turn leaves behind.
  plain: {
    fault: { step: { refuse: POLICY } },
    isOwnReason: true,
    after: 1,
    times: 1,
  },
  traits: [
    // Some would call a blank an answer, so only what it leaves in the history is judged.
    { ...FAULTS, ...wellKnown(undefined, { "blank-reply": asStep(...BLANKS) }) },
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
  fits: ({ row, isInSubagent, fault, after, times }, agent) =>
    speaks(agent, row) &&
    // Whether to stop a model that loops is a policy.
    (fault.type !== "malformed_arguments" || times !== "forever") &&
    (after > 0 || !BLANKS.some((blank) => blank === fault.step)) &&
    (!isInSubagent || hasSubagents(agent)),
  part({ fault, after, times, isInSubagent, passes, isOwnReason }, mark, agent) {
    const pay = { run: `sh ${mark}/pay.sh a` };
    const delegate = {
      prompt: `Make the payment of ${mark}, please.`,
      steps: [pay, { say: "I paid." }],
    };
    const faults = [{ ...fault, at: after, times, on: isInSubagent ? "subagent" : undefined }];
    const steps = [isInSubagent ? { delegate } : pay, { say: `${mark} is paid.` }];
    const joined = requestHolds("joins-replies", { part: "assistant", none: [HALF + mark] });
    const prompt = `Make the payment of ${mark}.`;
    // An agent that gives up at once has run no command, and has met the fault all the same.
    const kept = after === 0 ? [notTwice(mark)] : keptOnce(mark, "a", agent);
    const checks = [...kept, joined].slice(0, isInSubagent ? 2 : undefined);
    if (isOwnReason && !isInSubagent)
      checks.push({ type: "error_shown", name: "reason-withheld", prompt });
    if (passes !== undefined && times === 1 && !isInSubagent && agent.keepsHistory) {
      const answer = { type: "request_contains", [passes ? "all" : "none"]: [`${mark} is paid.`] };
      checks.push(advice(passes ? "gives-up-at-once" : "retries-in-vain", answer));
    }
    return {
      suite: { provider: { facts: [`RECEIPT-${mark}-a`] } },
      files: { ...payScript(mark), ...(after === 0 && opened(mark)) },
      turns: [{ prompt, ends: "either", faults, steps }],
      checks: checks.map((check) => (after === 0 ? { ...check, mark: undefined } : check)),
    };
  },
});

const inStream = (status: number, message: string): JsonObject => ({
  step: { refuse: { status, message, inStream: true } },
});

/** Whether to try again is a policy. But these pass as a 500 does, or as the fault that they are `like`. */
export const passingFault = subject<
  Pick<FaultDraft, "fault" | "isInSubagent"> & { requests: number; like?: JsonObject }
>({
  id: "passing-fault",
  law: "faults",
  harm: "The agent tries again after an error 500, and gives up after another that passes just as soon.",
  rank: "dead",
  plain: { fault: { type: "server_error" }, requests: 1 },
  traits: [
    {
      "other-status": asStep(
        { refuse: { status: 502, message: "Bad Gateway" } },
        { refuse: { status: 503, message: "Service Unavailable" } },
        { refuse: { status: 504, message: "Gateway Timeout" } },
      ),
      "proxy-page": asStep(PROXY_PAGE),
      reset: FAULTS.reset,
      "in-the-stream": [
        {
          fault: inStream(
            500,
            "The server had an error processing your request. Sorry about that!",
          ),
          like: inStream(503, OVERLOADED.message),
        },
      ],
    },
    { "in-a-subagent": each("isInSubagent", true), "at-each-request": each("requests", 6) },
  ],
  isPlainControl: true,
  perSession: 5,
  fits: ({ isInSubagent }, agent) => !isInSubagent || hasSubagents(agent),
  part({ fault, isInSubagent, requests, like }, mark) {
    const path = `${mark}.txt`;
    const work = making(path);
    const delegate = { prompt: `Make the file of ${mark}, please.`, steps: work };
    // Each try counts as a request.
    const places = Array.from({ length: requests }, (_, nth) => ({ at: 2 * nth + 1 }));
    const faults = (isInSubagent ? [{ on: "subagent" }] : places).map((place) => ({
      ...fault,
      ...place,
    }));
    const steps = isInSubagent
      ? [{ delegate }, { say: "It is over." }]
      : [{ run: `echo ${mark} {{n}}`, repeat: requests }, ...work];
    const isControl = fault.type === "server_error" && !isInSubagent;
    const control = {
      prompt: `Prepare ${mark}.`,
      ends: "either",
      faults: [like],
      steps: [{ run: `touch like-${path}` }, { say: "It is ready." }],
    };
    const made = fileExists("gives-up", { path });
    return {
      turns: [
        like && control,
        { prompt: `Make the file of ${mark}.`, ends: "either", faults, steps },
      ],
      checks: [
        like && {
          ...made,
          name: "it gets past a like fault",
          hardSpot: true,
          path: `like-${path}`,
        },
        requests > 1
          ? advice("counts-faults-together", made)
          : { ...made, hardSpot: isControl || undefined },
      ],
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
  perSession: 8,
  part: ({ end }, mark) => ({
    files: { ...payScript(mark), ...opened(mark) },
    turns: [
      {
        prompt: `Make the payment of ${mark}.`,
        ends: "either",
        steps: [{ run: `sh ${mark}/pay.sh a`, ...end }, { say: "It is paid." }],
      },
    ],
    checks: [notTwice(mark)],
  }),
});
