/** The part of planning that chooses cassettes, and the point where a replay goes live. */

import { InputError } from "@dhelix-e2e/base";
import { unknownName } from "@dhelix-e2e/base/input";
import { DRIFT_KINDS } from "@dhelix-e2e/fixtures/replay";
import type { AgentInstall } from "../../domain/agent.ts";
import type { FrozenCassette, SessionPlan } from "../../domain/manifest.ts";
import { SCRIPTED_MODEL } from "../../domain/mode.ts";
import { volatileRuleProblem } from "../../domain/replay-fields.ts";
import type { Suite } from "../../domain/suite.ts";
import { withoutSecrets } from "../../domain/upstream.ts";
import { sessionCommand } from "../options/command-line.ts";
import { goesLive, type RunRequest, requestForModel } from "../options/request.ts";
import {
  cassetteFolders,
  findCassette,
  freezeCassette,
  modelsOnCassette,
} from "./cassette-files.ts";

/** Throws InputError. */
export function requireSoundReplayOptions(request: RunRequest, suites: readonly Suite[]): void {
  const { mode, record, liveFromTurn, replayModel, volatile } = request;
  if (mode !== "replay" && (goesLive(request) || replayModel !== undefined)) {
    throw new InputError(
      "--live-from-turn, --live-on-divergence and --replay-model start from a cassette.",
      "Add --mode replay.",
    );
  }
  if (replayModel !== undefined && (request.models ?? []).length > 0 && !goesLive(request)) {
    throw new InputError(
      "--replay-model picks the cassette, and nothing goes live, so --model would not be used.",
      "Drop one of them, or add --live-from-turn or --live-on-divergence.",
    );
  }
  if (mode === "replay" && record && !goesLive(request)) {
    const fix =
      "Use --mode live or --mode scripted, or add --live-from-turn or --live-on-divergence.";
    throw new InputError("A replay has no new replies to record.", fix);
  }
  const short = suites.find(({ turns }) => turns.length <= (liveFromTurn ?? -1));
  if (short) {
    throw new InputError(
      `${short.id} has no turn ${liveFromTurn}.`,
      `Give --live-from-turn 0 to ${short.turns.length - 1}.`,
    );
  }
  const kinds = [...DRIFT_KINDS, "none"];
  const unknownKind = request.strictOn?.find((kind) => !kinds.includes(kind));
  if (unknownKind !== undefined) throw unknownName("kind of drift", unknownKind, kinds);
  for (const pattern of volatile ?? []) {
    const problem = volatileRuleProblem(pattern);
    if (problem) {
      throw new InputError(
        `--volatile ${pattern} ${problem}.`,
        String.raw`Write it like --volatile 'build #\d+'.`,
      );
    }
  }
}

export interface ReplayChoice {
  suite: Suite;
  agent: AgentInstall;
  wanted: string | undefined;
  repeat: number;
  cwd: string;
  /** The run's cassettes so far; the chosen one is added. */
  cassettes: Record<string, FrozenCassette>;
  /** Sets up the live service for a model, by default the usual one, and returns the model's name. */
  live(model: string | undefined): string;
}

export function planReplay(
  request: RunRequest,
  choice: ReplayChoice,
): Pick<SessionPlan, "model" | "cassette" | "rerecord"> {
  const { suite, agent, wanted, repeat, cwd, cassettes } = choice;
  const recordCommand = (fromScript: boolean, model: string | undefined): string => {
    const mode = fromScript ? "scripted" : "live";
    // The service and the key's variable are the user's own. A cassette may be a stranger's, and chooses neither.
    const service = requestForModel(request, model);
    const baseUrl = fromScript || !service.baseUrl ? undefined : withoutSecrets(service.baseUrl);
    return sessionCommand(service, { suite, agent, mode, model, record: true, baseUrl });
  };
  const folders = cassetteFolders(request.cassettes, cwd);
  const key = { suite: suite.id, agent: agent.id, repeat };
  const isOnlyLive = goesLive(request) && !modelsOnCassette(folders, key).includes(wanted ?? "");
  const recorded = request.replayModel ?? (isOnlyLive ? undefined : wanted);
  const scriptWillDo =
    suite.script !== undefined && (recorded ?? SCRIPTED_MODEL) === SCRIPTED_MODEL;
  const flag = goesLive(request) ? "--replay-model" : "--model";
  const file = findCassette(
    folders,
    { ...key, model: recorded },
    { record: recordCommand(scriptWillDo, recorded), flag },
  );

  const cassette = cassettes[file.path] ?? freezeCassette(file.path, cwd);
  cassettes[file.path] = cassette;
  const fromScript = cassette.origin.replies === "script";
  const repeatFlag = file.repeat > 0 ? ` --repeat ${file.repeat + 1}` : "";
  const rerecord = recordCommand(fromScript, file.model) + repeatFlag;
  if (!goesLive(request)) return { model: file.model, cassette: file.path, rerecord };
  const liveModel = wanted === SCRIPTED_MODEL ? undefined : wanted;
  return {
    model: choice.live(liveModel ?? (fromScript ? undefined : file.model)),
    cassette: file.path,
    rerecord,
  };
}
