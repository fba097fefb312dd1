// An agent whose bugs are known, and the reports of its sessions. No process runs.
import fc from "fast-check";
import { idOf } from "../src/search/cases.ts";

/** It shows in each case that has all of these traits. With the symptom `crash`, it ends the session. */
export interface Planted {
  traits: string[];
  symptom: string;
}

export const shows = (one: { traits: string[] }, { traits }: Planted) =>
  traits.every((trait) => one.traits.includes(trait));

export const isCrash = ({ symptom }: Planted) => symptom === "crash";

/** So that a counterexample can be read. */
export const shownById = (one) => ({ ...one, [fc.toStringMethod]: () => idOf(one) });

let sessions = 0;

function checksOf(one, bugs: Planted[]) {
  const own = { type: "made_up", case: idOf(one) };
  const failures = bugs
    .filter((bug) => !isCrash(bug) && shows(one, bug))
    .map(({ symptom }) => ({ ...own, name: symptom, verdict: "failed", message: symptom }));
  return failures.length > 0 ? failures : [{ ...own, verdict: "passed", message: "It holds." }];
}

/** Each case has a turn of its own, unless all share one. */
export function play(pack, bugs: Planted[], { agent = "mine", sharesTurn = false } = {}) {
  const crashAt = pack.findIndex((one) => bugs.some((bug) => isCrash(bug) && shows(one, bug)));
  const hasCrashed = crashAt >= 0;
  const begun = hasCrashed ? pack.slice(0, crashAt + 1) : pack;
  const own = begun.map((one, at) => ({
    name: idOf(one),
    status: at === crashAt ? "failed" : "completed",
    checks: checksOf(one, bugs),
  }));
  const unreached = pack.slice(begun.length).map((one) => ({
    type: "made_up",
    case: idOf(one),
    verdict: "unverified",
    message: "No call was made.",
    hardSpot: true,
    data: { unreached: true },
  }));
  const checks = [...own.flatMap((turn) => turn.checks), ...unreached];
  const turns = sharesTurn ? [{ name: "turn 0", status: own.at(-1).status, checks }] : own;
  const failure = checks.find(({ verdict }) => verdict === "failed");
  const id = `${pack[0].subject.id}-${++sessions}`;
  return {
    id,
    suite: id,
    agent,
    drill: { cases: pack.map(idOf), rank: "loss" },
    verdict: hasCrashed || failure ? "failed" : "passed",
    message: hasCrashed ? "The agent died." : `Checks ran. First: ${failure?.message}`,
    stoppedBy: hasCrashed ? "crash" : undefined,
    totalTurns: sharesTurn ? 1 : pack.length,
    turns,
    checks: [],
    findings: [],
  };
}
