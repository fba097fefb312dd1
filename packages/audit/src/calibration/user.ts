/** What a user can do to the agent of an agent file, beyond what its protocol promises. */

import type { Calibration } from "@dhelix-e2e/agents";
import type { Means } from "@dhelix-e2e/core";
import type { Lab } from "./lab.ts";
import { findHabits } from "./plain-turns.ts";
import { findTools } from "./tools.ts";

type UserCan = NonNullable<Calibration["userCan"]>;

export async function findMeans(lab: Lab): Promise<Calibration> {
  const promised = (lab.driver().means ?? []).filter((means) => means !== "keys");
  const canGain = (means: UserCan[number]): boolean =>
    !promised.includes(means) && meansWith(lab, [means]).includes(means);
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

/** An adapter, or a file that names its own, takes none from calibration. */
const meansWith = (lab: Lab, userCan: UserCan): readonly Means[] =>
  lab.driver({ userCan }).means ?? [];
