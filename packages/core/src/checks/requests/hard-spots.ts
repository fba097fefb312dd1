/** What shows that a drill's hard spot was reached. Without that, the drill says nothing about the agent. */
import { isTurnsOwn, type ScriptStep } from "@dhelix-e2e/fixtures";
import * as z from "zod";
import { HARD_SPOT } from "../../domain/check-result.ts";
import { longText } from "../../domain/long-text.ts";
import type { Turn } from "../../domain/suite.ts";
import type { TurnRecord } from "../../domain/summary.ts";
import { userDid, wasCutShort } from "../../domain/user-actions.ts";
import { type CheckContext, defineCheck, failed, notApplicable, passed } from "../kit/check.ts";
import { filledWindow } from "./requests.ts";
import { toolResult } from "./tool-result.ts";

type Played = Pick<TurnRecord, "index" | "exchanges" | "toolUses" | "userActions">;

const isMishap = ({ say, finish, finishReason, refuse, breakdown, actions }: ScriptStep): boolean =>
  say === "" ||
  (finish ?? finishReason ?? refuse ?? breakdown) !== undefined ||
  actions.some(({ spoil }) => spoil);

function missedMishap(steps: readonly ScriptStep[], record: Played): string | undefined {
  if (steps.findIndex(isMishap) < record.exchanges.filter(isTurnsOwn).length) return undefined;
  return `turn ${record.index} ended before the reply that goes wrong`;
}

function missedRestart({ restart }: Turn, record: Played): string | undefined {
  if (restart === "exit" && !userDid(record, "restart")) {
    return `the agent did not exit in good order before turn ${record.index}`;
  }
  if (restart !== "torn" || userDid(record, "tear")) return undefined;
  return `the agent appended turn ${record.index - 1} to no text file that could be torn`;
}

function missedMoment({ interrupt, kill, type }: Turn, record: Played): string | undefined {
  if (type && !userDid(record, "type"))
    return `turn ${record.index} ended before the user could type`;
  if (!(interrupt || kill) || wasCutShort(record)) return undefined;
  return `turn ${record.index} ended before the user could ${kill ? "kill" : "interrupt"} the agent`;
}

/** Earlier calls only set the scene, so the question must follow the request that got the turn's last call. */
function missedPermission({ permission }: Turn, record: Played): string | undefined {
  const call = record.toolUses.at(-1);
  const exchange = record.exchanges.find(({ index }) => index === call?.exchange);
  const since = Date.parse(exchange?.ts ?? "") - (exchange?.durationMs ?? 0);
  const answers = record.userActions?.filter(({ action }) => action === permission) ?? [];
  if (answers.some(({ ts = "" }) => Date.parse(ts) >= Math.floor(since))) return undefined;
  return `the agent asked no permission for ${call?.name ?? "any call"} in turn ${record.index}`;
}

/** A script falls back on the shell, which tests nothing of the tool that the drill needs. */
function missedTool({ suite, turns }: CheckContext): string | undefined {
  const verbs = (suite.script ?? []).flat().flatMap(({ actions }) => actions);
  const done = turns.flatMap(({ toolUses }) => toolUses).flatMap(({ actions }) => actions);
  const missed = suite.needs?.find(
    (need) =>
      verbs.some(({ verb, spoil }) => verb === need && !spoil) &&
      !done.some(({ kind, viaShell }) => kind === need && !viaShell),
  );
  return missed && `no call went to a ${missed} tool of the agent's own`;
}

async function resultHolds(spec: object, context: CheckContext): Promise<boolean> {
  const { verdict } = await toolResult.run({ type: toolResult.type, ...spec }, context);
  return verdict === "passed";
}

/** For a drill that turns on one reply with several calls. To run only the first, and say so, is a policy. */
async function missedParallel(context: CheckContext): Promise<string | undefined> {
  const { suite, turns } = context;
  const replies = (suite.script ?? []).flat().filter(({ actions }) => actions.length > 1);
  const uses = turns.flatMap(({ toolUses }) => toolUses);
  const together = uses.filter((use) =>
    uses.some((one) => one !== use && one.turn === use.turn && one.exchange === use.exchange),
  );
  if (replies.length !== 1 || together.length === 0 || turns.some(wasCutShort)) return undefined;
  // A command's own output is new words too, so the calls must also be known to have failed, or be answered alike.
  const results = together.slice(1).map(({ result }) => result);
  // To hand each call the result of the first is to mix them up, and declines nothing.
  if (results.some((one) => one?.text === together[0]?.result?.text)) return undefined;
  const areAlike = results.length > 1 && results.every((one) => one?.text === results[0]?.text);
  if (!areAlike && results.some((one) => one?.failed === false)) return undefined;
  const [first, ...others] = await Promise.all(
    together.map((use) => resultHolds({ call: uses.indexOf(use), saysItFailed: true }, context)),
  );
  if (first || !others.every(Boolean)) return undefined;
  return "the agent runs only the first call of a reply, and tells the model so";
}

/**
 * Every drill ends with it. It finds the hard spots in the drill's own turns, script and needs.
 * A fault that never struck is seen earlier, when its turn ends.
 */
export const hardSpot = defineCheck({
  type: HARD_SPOT,
  isGuard: true,
  description:
    "The agent came to the hard spots that a drill's faults, steps and user imply. A drill gets this check by itself.",
  fields: {},
  async run(_spec, context) {
    const { suite, turns } = context;
    // What the user allows after a denial only shows that the conversation goes on.
    const answer = suite.turns.some(({ permission }) => permission === "deny") ? "deny" : "allow";
    const inTurns = suite.turns.flatMap((turn, index) => {
      const record = turns[index] ?? { index, exchanges: [], toolUses: [] };
      return [
        missedMishap(suite.script?.[index] ?? [], record),
        missedRestart(turn, record),
        missedMoment(turn, record),
        turn.permission === answer ? missedPermission(turn, record) : undefined,
      ];
    });
    // What one of several cases missed is noted when its turn ends.
    const own = suite.drill?.cases ? [] : [...inTurns, await missedParallel(context)];
    const missed = [...own, missedTool(context)].find(Boolean);
    const outcome = missed ? notApplicable(missed) : passed("the agent met all that was staged");
    return { ...outcome, hardSpot: true };
  },
});

export const outputCut = defineCheck({
  type: "output_cut",
  description: "The model was not sent all of some output.",
  fields: { of: z.array(longText).min(1).describe("What the calls give in full, from call 0 on.") },
  async run({ of: outputs }, context) {
    if (filledWindow(context)) return passed("the output was too long for the window");
    for (const [call, shows] of outputs.entries()) {
      if (await resultHolds({ call, shows }, context)) continue;
      return passed(`the model was not sent all that call ${call} gave`);
    }
    return failed("the agent cut no output, long as it was");
  },
});
