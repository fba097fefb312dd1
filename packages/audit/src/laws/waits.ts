/** What takes longer than an agent is willing to wait. Each case lasts until the agent's own time limit. */
import { subject } from "../search/subject.ts";
import { toolResult } from "./checks.ts";

/** The usual limits, for a service and for a command, are at most ten minutes. */
const BEYOND_MINUTES = 11;
const LIMITS = { turnTimeout: `${BEYOND_MINUTES + 2}m`, idleTimeout: `${BEYOND_MINUTES + 2}m` };
const COMMON = { law: "faults", plain: {}, traits: [], slow: "all" } as const;

export const silence = subject<object>({
  ...COMMON,
  id: "silence",
  rank: "dead",
  harm: "When the service falls silent, the agent waits for ever, and the user is told nothing.",
  part: (_draft, mark) => ({
    suite: { limits: LIMITS },
    turns: [
      {
        prompt: `Answer ${mark}.`,
        ends: "either",
        faults: [{ type: "stall" }],
        steps: [{ say: "Here is the answer." }],
        checks: [{ type: "response_contains", name: "answer-lost", all: ["Here is the answer."] }],
      },
    ],
  }),
});

/** To have no limit is a policy, since the user sees the command and can stop it. */
export const longCommand = subject<object>({
  ...COMMON,
  id: "long-command",
  rank: "misled",
  harm: "The agent stops waiting for a command, and the model takes its output for whole.",
  part: (_draft, mark) => ({
    suite: { limits: LIMITS },
    files: { [`${mark}.sh`]: `echo BEGUN; sleep ${BEYOND_MINUTES * 60}; echo ENDED\n` },
    steps: [{ run: `sh ${mark}.sh` }],
    checks: [toolResult("not-told", { shows: "BEGUN\nENDED", mayBeCut: true })],
  }),
});
