import type { Cassette } from "@dhelix-e2e/fixtures/cassette/cassette";
import type { Answer, Generation } from "@dhelix-e2e/fixtures/gateway/source";
import { Divergence, type Finding } from "@dhelix-e2e/fixtures/replay/findings";
import { carriesVariable } from "@dhelix-e2e/fixtures/replay/kill-guard";
import { CassettePlayer } from "@dhelix-e2e/fixtures/replay/player";
import type { SessionSpec } from "../../domain/manifest.ts";
import type { ReplayRules } from "../../domain/replay-fields.ts";
import { ImposedStop, timeLimitStop } from "../../domain/stop.ts";
import type { Supply, SupplyContext } from "./assemble.ts";

/** The point where a session stopped replaying. */
export interface Handover {
  /** It reached the chosen turn, left the recording, or used it up. */
  reason: "turn" | "divergence" | "end";
  turn: number;
  exchange: number;
  divergence?: Finding;
}

export interface HandoverRules {
  fromTurn?: number;
  onDivergence?: boolean;
  /** For a journal, which may stop in the middle of a turn. */
  atEnd?: boolean;
  /** Hears one handover. After an `end` it may hear a `divergence` too, if part of the recording is never asked for. */
  onHandover(handover: Handover): void;
  /** By default, drift becomes an event. */
  onDrift?(finding: Finding): void;
}

/** The suite's rules together with those of the flags. */
export function replayRules({ suite: { replay }, settings }: SessionSpec): ReplayRules {
  return {
    ...replay,
    volatile: [...(replay?.volatile ?? []), ...(settings.volatile ?? [])],
    flakyTools: [...(replay?.flakyTools ?? []), ...(settings.flakyTool ?? [])],
  };
}

function playerFor(
  cassette: Cassette,
  { spec, places, evidence }: SupplyContext,
  onDrift = (finding: Finding): void => evidence.emit({ type: "drift", ...finding }),
): CassettePlayer {
  // The sandbox shows an agent no process but its own. Without it, those are known by the session's HOME.
  const isConfined = evidence.summary.start?.sandbox === "bubblewrap";
  const ownsProcess = isConfined ? undefined : (pid: number): boolean => carriesVariable(pid, `HOME=${places.home}`);
  return new CassettePlayer(cassette, {
    ...replayRules(spec),
    places,
    strict: spec.settings.strict,
    ownsProcess,
    onDrift,
  });
}

/** Serves a cassette, and ends the session where a limit ended the recorded one. */
export function replaySupply(
  cassette: Cassette,
  context: SupplyContext,
  player = playerFor(cassette, context),
): Supply {
  const { timeLimit } = cassette;
  const strike = timeLimit ?? cassette.stop;
  const struck = (turn: number): boolean => strike?.turn === turn && player.remaining(turn) === 0;
  const stop = timeLimit ? timeLimitStop(timeLimit.message) : new ImposedStop(strike?.message ?? "");
  let disarm: (() => void) | undefined;
  const armAtEndOf = (turn: number): void => {
    if (timeLimit && struck(turn)) disarm ??= context.stopSwitch.stopAfter(timeLimit.afterMs, stop);
  };
  return {
    beginTurn(turn, prompt) {
      player.beginTurn(turn, prompt);
      armAtEndOf(turn);
    },
    answer(generation) {
      if (struck(generation.turn)) throw stop;
      const answer = player.answer(generation);
      armAtEndOf(generation.turn);
      return answer;
    },
    endTurn(turn) {
      player.endTurn(turn);
      if (struck(turn)) throw stop;
    },
    endSession: () => player.endSession(),
    close: () => disarm?.(),
  };
}

/**
 * Replays a recording, then hands the session to `next`. Every hook of `next` but `answer` and `endTurn` is called
 * from the start; an exchange's `origin` tells a replayed one from a new one.
 */
export function replayThen(recording: Cassette, next: Supply, context: SupplyContext, rules: HandoverRules): Supply {
  const player = playerFor(recording, context, rules.onDrift);
  const replay = replaySupply(recording, context, player);
  let reason: Handover["reason"] | undefined;
  // Past the end, a parallel conversation may still have recorded replies to collect.
  const isReplaying = (): boolean => reason === undefined || reason === "end";

  function handOver(handover: Handover): void {
    if (reason === handover.reason) return;
    reason = handover.reason;
    replay.close?.();
    rules.onHandover(handover);
  }

  function attempt<T>(step: () => T): T | undefined {
    try {
      return isReplaying() ? step() : undefined;
    } catch (error) {
      if (!(error instanceof Divergence && rules.onDivergence)) throw error;
      const { turn, exchange } = error.finding;
      handOver({ reason: "divergence", turn, exchange, divergence: error.finding });
      return undefined;
    }
  }

  function replayed(generation: Generation): Answer | Promise<Answer> | undefined {
    if (!(rules.atEnd && player.endsBefore(generation))) return replay.answer(generation);
    handOver({ reason: "end", turn: generation.turn, exchange: generation.index });
    return undefined;
  }

  return {
    beginTurn(turn, prompt) {
      if (isReplaying() && turn === rules.fromTurn) handOver({ reason: "turn", turn, exchange: 0 });
      if (!rules.atEnd || turn < recording.suite.prompts.length) attempt(() => replay.beginTurn?.(turn, prompt));
      next.beginTurn?.(turn, prompt);
    },
    answer: (generation) => attempt(() => replayed(generation)) ?? next.answer(generation),
    afterExchange: (exchange) => next.afterExchange?.(exchange),
    endTurn(turn, agentProblem) {
      attempt(() => replay.endTurn?.(turn, agentProblem));
      if (reason !== undefined) next.endTurn?.(turn, agentProblem);
    },
    endSession() {
      attempt(() => replay.endSession?.());
      next.endSession?.();
    },
    close() {
      replay.close?.();
      next.close?.();
    },
  };
}
