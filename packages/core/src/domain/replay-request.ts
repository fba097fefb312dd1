export interface ReplayRequest {
  liveFromTurn?: number;
  liveOnDivergence?: boolean;
  /** Picks the cassette when `--model` names the live model. */
  replayModel?: string;
  volatile?: string[];
  flakyTool?: string[];
}

export const goesLive = (request: ReplayRequest): boolean =>
  request.liveFromTurn !== undefined || request.liveOnDivergence === true;

/** The replay flags of a command line. */
export function replayFlags({
  liveFromTurn,
  liveOnDivergence,
  replayModel,
  volatile,
  flakyTool,
}: ReplayRequest): string[] {
  return [
    ...(liveFromTurn === undefined ? [] : ["--live-from-turn", `${liveFromTurn}`]),
    ...(liveOnDivergence ? ["--live-on-divergence"] : []),
    ...(replayModel === undefined ? [] : ["--replay-model", replayModel]),
    ...(volatile ?? []).flatMap((source) => ["--volatile", source]),
    ...(flakyTool ?? []).flatMap((name) => ["--flaky-tool", name]),
  ];
}
