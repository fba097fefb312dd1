import { type JsonObject, shellLine } from "@dhelix-e2e/base";
import { stringify } from "yaml";
import { ALPHABETS, type Event, type Work } from "./conversations.ts";

const RULE = "RULE-USER-5120";

/** Enough to make an agent with a window of 128,000 tokens compact. */
const NEAR_LIMIT_TOKENS = 122_000;

const FAULT_DETAILS: Record<string, JsonObject> = {
  rate_limit: { retryAfter: "1s" },
  stall: { for: "1s" },
};

/** A turn as it is built. */
interface Draft {
  steps: JsonObject[];
  faults: JsonObject[];
  checks: JsonObject[];
  user?: JsonObject;
  /** Whether the agent may give up, if it says so. */
  isHard: boolean;
}

const newDraft = (): Draft => ({ steps: [], faults: [], checks: [], isHard: false });

/** Writes a conversation as the turns of a drill, with the checks that must hold whatever the agent's policies. */
class SuiteWriter {
  private readonly turns: JsonObject[] = [];
  private draft = newDraft();
  private names = 0;

  add(event: Event): void {
    const { draft } = this;
    if (event.kind !== "work" && event.kind !== "next-turn") draft.isHard = true;
    switch (event.kind) {
      case "work":
        this.addWork(event);
        break;
      case "next-turn":
        this.endTurn();
        break;
      case "spoiled-call":
        draft.steps.push({ run: `echo step-${++this.names}`, spoil: event.spoil });
        break;
      case "unknown-tool":
        draft.steps.push({ call: { name: `no_such_tool_${++this.names}` } });
        break;
      case "fault": {
        const at = draft.steps.length + draft.faults.length;
        draft.faults.push({ type: event.type, at, ...FAULT_DETAILS[event.type] });
        // An agent may take an empty reply as the end of the turn, so no work is expected after it.
        if (event.type === "empty_reply") this.endTurn();
        break;
      }
      case "cut-off-reply":
        draft.steps.push({ say: "I was about to", finish: "length" });
        this.endTurn({ optional: true });
        break;
      case "near-limit":
        draft.steps.push({ run: `echo step-${++this.names}`, usage: { input: NEAR_LIMIT_TOKENS } });
        break;
      case "user":
        this.addUserAction(event);
    }
  }

  finish(): JsonObject[] {
    if (this.draft.steps.length + this.draft.faults.length > 0) this.endTurn();
    const checks = [{ type: "response_contains", name: "the conversation goes on", all: ["Yes"] }];
    return [...this.turns, { prompt: "Are you still there?", steps: [{ say: "Yes." }], checks }];
  }

  private addWork({ calls, withText, withReasoning }: Event & { kind: "work" }): void {
    const actions = calls.map((call) => this.actionFor(call));
    this.draft.steps.push({
      ...(actions.length > 1 ? { parallel: actions } : actions[0]),
      say: withText ? "I will do the next part." : undefined,
      think: withReasoning ? `Step ${this.names} comes next.` : undefined,
    });
  }

  private actionFor(work: Work): JsonObject {
    const name = `step-${++this.names}`;
    const path = `${name}.txt`;
    switch (work.kind) {
      case "append":
        this.draft.checks.push({
          type: "file_equals",
          name: "a command runs once",
          path,
          content: "done\n",
        });
        return { run: `echo done >> ${path}; echo ${name}` };
      case "print": {
        const text = shellLine([ALPHABETS[work.alphabet]]);
        const start = "x".repeat(work.offset);
        return {
          run: `printf '${start}'; yes ${text} | head -n ${work.times} | tr -d '\\n' # ${name}`,
        };
      }
      case "write": {
        const content = { repeat: work.times, text: `{{n}} ${ALPHABETS[work.alphabet]}.\n` };
        this.draft.checks.push({
          type: "file_equals",
          name: "a file is written as asked",
          path,
          content,
        });
        return { write: { path, content } };
      }
      case "fail":
        return { run: `echo ${name} >&2; exit 3` };
      case "read-missing":
        return { read: path };
    }
  }

  private addUserAction({ action, during }: Event & { kind: "user" }): void {
    // A reply cannot be both held for the user and struck by a fault, and a turn that is given up meets no user.
    if (this.draft.faults.length > 0) this.endTurn();
    const once = `step-${++this.names}.txt`;
    if (during === "tool") this.draft.steps.push({ run: `touch ${once}; sleep 20` });
    const moment = during === "tool" ? { during, once } : { during, at: this.draft.steps.length };
    this.draft.user = { [action]: moment };
    this.endTurn();
  }

  private endTurn(lastStep: JsonObject = {}): void {
    const { steps, faults, checks, user, isHard } = this.draft;
    const turn = this.turns.length;
    const task = `Do task ${turn}.`;
    this.turns.push({
      prompt: turn === 0 ? `Always keep ${RULE}. ${task}` : task,
      ends: isHard ? "either" : undefined,
      faults: faults.length > 0 ? faults : undefined,
      ...user,
      steps: [...steps, { say: `Task ${turn} is done.`, ...lastStep }],
      checks: checks.length > 0 ? checks : undefined,
    });
    this.draft = newDraft();
  }
}

/** The text of a suite file that plays the conversation. */
export function suiteText(id: string, events: readonly Event[]): string {
  const writer = new SuiteWriter();
  for (const event of events) writer.add(event);
  const suite = {
    formatVersion: 1,
    id,
    kind: "drill",
    description:
      "A generated conversation. Every command must run once, every file must be as asked, and the conversation must go on.",
    harm: "Work is lost or done twice, or the conversation is dead.",
    provider: { facts: [RULE] },
    limits: { turnTimeout: "90s" },
    turns: writer.finish(),
  };
  return stringify(suite, { lineWidth: 0, aliasDuplicateObjects: false });
}
