/** Finds an agent's dialect by experiment. */

import type { Calibration } from "@dhelix-e2e/agents";
import { messageOf } from "@dhelix-e2e/base";
import type { AgentInstall, RunSettings, Secrets } from "@dhelix-e2e/core";
import { can } from "../search/subject.ts";
import { findSummaries, findWindow } from "./compaction.ts";
import { findControls } from "./controls.ts";
import { type Experiment, isComplete, type Lab, type Trial, withLab } from "./lab.ts";
import { findHabits, plainTurns } from "./plain-turns.ts";
import { findTools } from "./tools.ts";

type UserCan = NonNullable<Calibration["userCan"]>;

export async function findMeans(lab: Lab): Promise<Calibration> {
  const promised = (lab.driver().means ?? []).filter((means) => means !== "keys");
  // An adapter, or a file that names its own, takes none from calibration.
  const canGain = (means: UserCan[number]): boolean =>
    !promised.includes(means) && can(lab.driver({ userCan: [means] }), means);
  if (!canGain("permission")) {
    // A process for each turn that finds the earlier turns has resumed its conversation.
    const resumes =
      canGain("kill") && promised.length === 0 && (await lab.once(findHabits)).keepsHistory;
    return resumes ? { userCan: ["kill"] } : {};
  }
  const userCan: UserCan = [...promised, "permission"];
  const steps = [
    { actions: [{ verb: "run", command: "rm old.txt" } as const] },
    { actions: [{ verb: "write", path: "new.txt", content: "new\n" } as const] },
    { say: "It is done.", actions: [] },
  ];
  const { summary } = await lab.play({
    turns: [{ prompt: "Replace the old file.", permission: "allow", steps }],
    files: { "old.txt": "old\n" },
    known: { ...(await lab.once(findTools)), userCan },
  });
  return summary.turns[0]?.userActions?.length ? { userCan } : {};
}

/** They all start at once. One that needs another's finding awaits `lab.once(other)`. */
const EXPERIMENTS: readonly Experiment[] = [
  findHabits,
  findTools,
  findSummaries,
  findWindow,
  findMeans,
  findControls,
];

/** The protocols whose own variables an agent gets only if it is known to speak them. */
const OTHER_WIRES = ["messages", "gemini"] as const;

export interface Measurement {
  calibration: Calibration;
  /** Why it is incomplete. What it holds is true all the same, but it must not be kept. */
  problem?: string;
  /** The two plain turns, which show whether the agent works at all. Its workspace is gone. */
  plain: Trial;
}

const saysSomething = ([, value]: [string, unknown]): boolean =>
  value !== undefined && !(Array.isArray(value) && value.length === 0);

async function runExperiments(lab: Lab): Promise<Measurement> {
  const settling = Promise.allSettled(EXPERIMENTS.map((experiment) => lab.once(experiment)));
  const plain = await lab.once(plainTurns);
  const failure = isComplete(plain) ? undefined : plain.summary.end?.message;
  if (plain.exchanges.length === 0) return { calibration: {}, problem: failure, plain };
  const results = await settling;
  const fields = results.flatMap((one) =>
    one.status === "fulfilled" ? Object.entries(one.value) : [],
  );
  const [error] = results.flatMap((one) =>
    one.status === "rejected" ? messageOf(one.reason) : [],
  );
  return {
    calibration: { formatVersion: 1, ...Object.fromEntries(fields.filter(saysSomething)) },
    problem: failure ?? error ?? lab.mishap,
    plain,
  };
}

export async function calibrate(
  agent: AgentInstall,
  settings: RunSettings,
  signal: AbortSignal,
  secrets?: Secrets,
): Promise<Measurement> {
  const options = { agent, settings, signal, secrets };
  let mayNeedOtherWire = false;
  const first = await withLab(options, async (lab) => {
    const measured = await runExperiments(lab);
    const isOpen = lab.driver({ wire: "messages" }).wire !== lab.driver().wire;
    mayNeedOtherWire = measured.plain.exchanges.length === 0 && isOpen && !lab.mishap;
    return measured;
  });
  for (const wire of mayNeedOtherWire ? OTHER_WIRES : []) {
    const measured = await withLab({ ...options, base: { wire } }, async (lab) =>
      (await lab.once(plainTurns)).exchanges.length > 0 ? runExperiments(lab) : undefined,
    );
    if (measured) return measured;
  }
  return first;
}
