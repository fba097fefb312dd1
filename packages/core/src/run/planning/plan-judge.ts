import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { InputError } from "@dhelix-e2e/base";
import type { JudgePlan, RunInputs, SessionPlan } from "../../domain/manifest.ts";
import { resolveUpstream } from "../../domain/upstream.ts";
import type { RunRequest } from "../options/request.ts";
import { requestForModel } from "../options/request.ts";
import { freezeCassette, placeFor } from "./cassette-files.ts";

/** A judge's cassette is filed below that of the session that it rated. */
function judgeCassettePath(sessionCassette: string, model: string): string {
  const name = `judged-by-${encodeURIComponent(model)}`;
  const folder = placeFor(dirname(sessionCassette), model, (mark) => name + mark);
  return join(folder, basename(sessionCassette));
}

interface RunInTheMaking {
  inputs: RunInputs;
  secrets: Record<string, string>;
}

/** A session's judge, if one is asked for. A replay asks a live judge only in order to record it. */
export function planJudge(
  request: RunRequest,
  session: SessionPlan,
  run: RunInTheMaking,
  { env, cwd }: { env: NodeJS.ProcessEnv; cwd: string },
): JudgePlan | undefined {
  const model = request.judge?.trim();
  if (model === undefined) return undefined;
  if (model === "") {
    throw new InputError("--judge names no model.", "Write it like --judge gpt-4.1.");
  }
  const recordTo = session.recordTo && judgeCassettePath(session.recordTo, model);
  if (session.cassette === undefined || recordTo) {
    const { upstream, secrets } = resolveUpstream(
      requestForModel(request, model),
      env,
      "leave out --judge",
    );
    Object.assign(run.secrets, secrets);
    return { model, upstream, recordTo };
  }
  const cassette = judgeCassettePath(session.cassette, model);
  if (existsSync(cassette)) run.inputs.cassettes[cassette] ??= freezeCassette(cassette, cwd);
  return { model, cassette };
}
