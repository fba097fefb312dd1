import type { Cassette } from "@dhelix-e2e/fixtures/cassette";
import {
  CassettePlayer,
  carriesVariable,
  Divergence,
  type Finding,
  type PlayerOptions,
} from "@dhelix-e2e/fixtures/replay";
import type { WentLive } from "../../domain/events.ts";
import type { SessionSpec } from "../../domain/manifest.ts";
import type { ReplayRules } from "../../domain/replay-fields.ts";
import { ImposedStop, SessionStop, timeLimitStop } from "../../domain/stop.ts";
import type { Replies, RepliesContext } from "./replies.ts";

/** The suite's rules together with those of the flags. */
export function replayRules({ suite: { replay }, settings }: SessionSpec): ReplayRules {
  return {
    ...replay,
    volatile: [...(replay?.volatile ?? []), ...(settings.volatile ?? [])],
    flakyTools: [...(replay?.flakyTools ?? []), ...(settings.flakyTool ?? [])],
  };
}

export function playerOptions(context: RepliesContext): PlayerOptions {
  const { spec, places, evidence, dialect, waits } = context;
  // A sandbox lets an agent signal no process but its own. Without it, those are known by the session's HOME.
  const isConfined = (evidence.summary.start?.sandbox ?? "none") !== "none";
  const ownsProcess = isConfined
    ? undefined
    : (pid: number): boolean => carriesVariable(pid, `HOME=${places.home}`);
  return {
    ...replayRules(spec),
    places,
    strict: spec.settings.strict,
    strictOn: spec.settings.strictOn,
    ownsProcess,
    waits,
    dialect,
    onDrift: (finding) => evidence.emit({ type: "drift", ...finding }),
  };
}

type Ending = Pick<Cassette, "timeLimit" | "stop">;

function stopOf({ timeLimit, stop }: Ending): SessionStop {
  if (!timeLimit) return new ImposedStop(stop?.message ?? "");
  if (!timeLimit.bySilence) return timeLimitStop(timeLimit.message);
  return new SessionStop("errored", timeLimit.message, { cause: "upstream" });
}

/** Serves a cassette, and ends the session where a limit ended the recorded one. */
export function cassetteReplies(cassette: Cassette, context: RepliesContext): Replies {
  // Made when the first turn begins, so that it reads the cassette while the agent's process starts.
  let made: CassettePlayer | undefined;
  const player = (): CassettePlayer => {
    made ??= new CassettePlayer(cassette, playerOptions(context));
    return made;
  };
  const endings: Ending[] = [cassette, ...(cassette.setbacks ?? [])];
  const reachedEnding = (turn: number): Ending | undefined =>
    endings.find(
      ({ timeLimit, stop }) => (timeLimit ?? stop)?.turn === turn && player().remaining(turn) === 0,
    );
  let disarm: (() => void) | undefined;
  const armAtEndOf = (turn: number): void => {
    const timeLimit = reachedEnding(turn)?.timeLimit;
    if (timeLimit)
      disarm ??= context.stopSwitch.stopAfter(timeLimit.afterMs, stopOf({ timeLimit }));
  };
  return {
    beginTurn(turn, prompt) {
      disarm?.();
      disarm = undefined;
      player().beginTurn(turn, prompt);
      armAtEndOf(turn);
    },
    answer(generation) {
      const ending = reachedEnding(generation.turn);
      if (ending) throw stopOf(ending);
      const answer = player().answer(generation);
      armAtEndOf(generation.turn);
      return answer;
    },
    endTurn(turn) {
      try {
        player().endTurn(turn);
      } catch (error) {
        if (error instanceof Divergence) return { unplayed: error.finding };
        throw error;
      }
      const ending = reachedEnding(turn);
      return ending && { recordedStop: stopOf(ending) };
    },
    afterTurn: (turn) => player().afterTurn(turn),
    endSession: () => player().endSession(),
    close() {
      disarm?.();
      made?.close();
    },
  };
}

/**
 * Replays a cassette up to the chosen turn or the first divergence, and never returns to it.
 * `live` hears of every turn and exchange from the start; an exchange's `origin` tells a replayed one from a new one.
 */
export function cassetteThenLive(
  cassette: Cassette,
  live: Replies,
  context: RepliesContext,
): Replies {
  const { plan, settings, upstream } = context.spec;
  // Undefined once the session has gone live.
  let recorded: Replies | undefined = cassetteReplies(cassette, context);

  function goLive(point: Omit<WentLive, "model" | "endpoint">): undefined {
    recorded?.close?.();
    recorded = undefined;
    const endpoint = upstream?.url ?? "";
    context.evidence.emit({ type: "went_live", ...point, model: plan.model, endpoint });
  }

  function goLiveAt(divergence: Finding): undefined {
    const { turn, exchange } = divergence;
    goLive({ reason: "divergence", turn, exchange, divergence });
  }

  function replay<T>(step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      if (error instanceof Divergence && settings.liveOnDivergence) return goLiveAt(error.finding);
      throw error;
    }
  }

  return {
    ...live,
    beginTurn(turn, prompt) {
      if (recorded && turn === settings.liveFromTurn) goLive({ reason: "turn", turn, exchange: 0 });
      replay(() => recorded?.beginTurn?.(turn, prompt));
      live.beginTurn?.(turn, prompt);
    },
    answer: (generation) => replay(() => recorded?.answer(generation)) ?? live.answer(generation),
    endTurn(turn) {
      const left = recorded?.endTurn?.(turn);
      return left?.unplayed && settings.liveOnDivergence ? goLiveAt(left.unplayed) : left;
    },
    afterTurn: (turn) => recorded?.afterTurn?.(turn),
    endSession: () => replay(() => recorded?.endSession?.()),
    close: () => recorded?.close?.(),
  };
}
