/** Settles, for each session of a run, where its replies and its judge's come from. */
import { existsSync } from "node:fs";
import { InputError } from "@dhelix-e2e/base";
import { serviceAt } from "@dhelix-e2e/fixtures/wire";
import type { AgentInstall } from "../../domain/agent.ts";
import {
  imageFor,
  type JudgePlan,
  RUN_FORMAT_VERSION,
  type RunInputs,
  type RunSettings,
  type SessionPlan,
  sessionId,
} from "../../domain/manifest.ts";
import { SCRIPTED_MODEL } from "../../domain/mode.ts";
import { type Suite, suiteDigest } from "../../domain/suite.ts";
import {
  resolveUpstream,
  type Secrets,
  type Upstream,
  withoutSecrets,
} from "../../domain/upstream.ts";
import { sessionCommand } from "../options/command-line.ts";
import { goesLive, type RunRequest, requestForModel, type Shell } from "../options/request.ts";
import {
  cassetteFolders,
  cassettePath,
  findCassette,
  freezeCassette,
  judgeCassettePath,
  modelsOnCassette,
  NoCassette,
  namedCassette,
  recordingFolder,
} from "./cassette-files.ts";

const DEFAULT_MODEL = "gpt-4.1-mini";
/** The service of an agent that talks to its vendor, past the gateway, chooses the model. */
const VENDOR_MODEL = "vendor-default";

/** One cell of the product that a run is. */
interface Wanted {
  suite: Suite;
  agent: AgentInstall;
  /** The agent's id, or the name of one version of it. */
  name: string;
  model: string | undefined;
  repeat: number;
}

type Replies = Pick<SessionPlan, "model" | "cassette" | "rerecord">;

/** The values of the credentials that the user named for this agent. Throws InputError unless it can run. */
function directSecrets(
  { id, direct }: AgentInstall,
  request: RunRequest,
  env: NodeJS.ProcessEnv,
): Secrets {
  if ((request.mode ?? "live") !== "live" || request.record) {
    throw new InputError(
      `${id} talks to its vendor's service, so it cannot be scripted, recorded or replayed.`,
      "Use --mode live.",
    );
  }
  if (!direct?.credentials.length) {
    throw new InputError(
      `${id} needs a login, and gets only the variables that you name.`,
      `Add --agent-env ${direct?.login}.`,
    );
  }
  const unset = direct.credentials.find((name) => !env[name]);
  if (unset) {
    throw new InputError(
      `${id} needs ${unset}, which is not set.`,
      "Set it in the environment or in .env.",
    );
  }
  return Object.fromEntries(direct.credentials.map((name) => [name, `${env[name]}`]));
}

/** Gathers the inputs and secrets of a run while its sessions are planned. */
export class Planner {
  readonly inputs: RunInputs = {
    formatVersion: RUN_FORMAT_VERSION,
    suites: {},
    agents: {},
    upstreams: {},
    cassettes: {},
  };
  readonly secrets: Record<string, string> = {};
  readonly sessions: SessionPlan[] = [];
  private missingCassette: InputError | undefined;

  constructor(
    private readonly request: RunRequest,
    private readonly shell: Shell,
    private readonly settings: RunSettings,
  ) {}

  /** Throws InputError. */
  add(wanted: Wanted): void {
    const { request, shell, settings, inputs } = this;
    const { suite, agent, name, repeat } = wanted;
    if (agent.direct) {
      Object.assign(this.secrets, directSecrets(agent, request, shell.env));
      // It takes no model, so several do not multiply its sessions.
      if (wanted.model !== request.models?.[0]) return;
    }
    inputs.suites[suite.id] = suite;
    inputs.agents[name] = agent;
    const mode = request.mode ?? "live";
    const mayLack = mode === "replay" && suite.kind === "harbor";
    const replies = mayLack ? this.replayIfRecorded(wanted) : this[mode](wanted);
    const upstream = inputs.upstreams[replies.model];
    const key = { suite: suite.id, agent: agent.id, model: replies.model, repeat };
    const stepChats = request.sharedChat ? "shared" : "separate";
    const session: SessionPlan = {
      id: sessionId(this.sessions.length + 1, suite.id, name),
      ...key,
      agent: name,
      ...replies,
      suiteDigest: suiteDigest(suite),
      kind: suite.kind,
      drill: suite.drill,
      mayFail: suite.knownFailure ? true : undefined,
      totalTurns: suite.turns.length,
      stepChats: suite.harbor && suite.turns.length > 1 ? stepChats : undefined,
      agentVersion: agent.version,
      image: settings.images?.[imageFor(suite, settings) ?? ""]?.digest,
      mode,
      recordTo: request.record
        ? (request.cassetteFile ?? cassettePath(recordingFolder(request.cassettes, shell.cwd), key))
        : undefined,
      upstreamType: upstream?.type,
      service: upstream && serviceAt(new URL(upstream.url).hostname)?.id,
      reproduce: "",
    };
    session.judge = this.judgeOf(session);
    session.reproduce = this.reproducingCommand(session, wanted) + this.repeatFlag(session);
    this.sessions.push(session);
  }

  /** Call it after the last `add`. Tasks with no cassette are listed beside the others. Throws InputError. */
  requireSomeCassette(): void {
    if (!this.missingCassette) return;
    const recorded = this.sessions.filter(({ cassette }) => cassette !== undefined);
    const [first] = recorded;
    if (!first) throw this.missingCassette;
    for (const session of this.sessions) {
      session.model ||= (recorded.find(({ agent }) => agent === session.agent) ?? first).model;
    }
  }

  /** A task that was left out has no cassette, and must not keep the others from being replayed. */
  private replayIfRecorded(wanted: Wanted): Replies {
    try {
      return this.replay(wanted);
    } catch (error) {
      if (!(error instanceof NoCassette)) throw error;
      this.missingCassette ??= error;
      return { model: wanted.model ?? "", rerecord: this.recordingCommand(wanted, false) };
    }
  }

  private scripted({ suite }: Wanted): Replies {
    if (suite.script || suite.unsupported) return { model: SCRIPTED_MODEL };
    // Flags make a task, so there is no file to add a script to.
    const fix = suite.flags
      ? "Use --mode live."
      : 'Name a script file under "script" in the suite, or use --mode live.';
    throw new InputError(`${suite.id} has no script.`, fix);
  }

  private live({ suite, agent, model: named }: Wanted): Replies {
    if (agent.direct) return { model: VENDOR_MODEL };
    const model = named ?? suite.model ?? (this.shell.env.E2E_MODEL || DEFAULT_MODEL);
    const mode = suite.script ? "scripted" : "replay";
    const offline = sessionCommand({ ...this.request, judge: undefined }, { suite, agent, mode });
    this.inputs.upstreams[model] = this.serviceOf(model, offline);
    return { model };
  }

  private replay(wanted: Wanted): Replies {
    const { request, shell, inputs } = this;
    const { suite, agent, model, repeat } = wanted;
    const folders = cassetteFolders(request.cassettes, shell.cwd);
    const key = { suite: suite.id, agent: agent.id, repeat };
    const isOnlyLive = goesLive(request) && !modelsOnCassette(folders, key).includes(model ?? "");
    const recorded = request.replayModel ?? (isOnlyLive ? undefined : model);
    const scriptWillDo =
      suite.script !== undefined && (recorded ?? SCRIPTED_MODEL) === SCRIPTED_MODEL;
    const record = this.recordingCommand({ ...wanted, model: recorded }, scriptWillDo);
    const flag = goesLive(request) ? "--replay-model" : "--model";
    const file =
      request.cassetteFile === undefined
        ? findCassette(folders, { ...key, model: recorded }, { record, flag })
        : namedCassette(request.cassetteFile, shell.cwd, record);

    const cassette = inputs.cassettes[file.path] ?? freezeCassette(file.path, shell.cwd);
    inputs.cassettes[file.path] = cassette;
    const fromScript = cassette.origin.replies === "script";
    const repeatFlag = file.repeat > 0 ? ` --repeat ${file.repeat + 1}` : "";
    const rerecord =
      this.recordingCommand({ ...wanted, model: file.model }, fromScript) + repeatFlag;
    const replies = { model: file.model, cassette: file.path, rerecord };
    if (!goesLive(request)) return replies;
    const named = model === SCRIPTED_MODEL ? undefined : model;
    const liveModel = named ?? (fromScript ? undefined : file.model);
    return { ...replies, ...this.live({ ...wanted, model: liveModel }) };
  }

  /** A replay asks a live judge only in order to record it. */
  private judgeOf(session: SessionPlan): JudgePlan | undefined {
    const model = this.request.judge?.trim();
    if (model === undefined) return undefined;
    if (model === "") {
      throw new InputError("--judge names no model.", "Write it like --judge gpt-4.1.");
    }
    const recordTo = session.recordTo && judgeCassettePath(session.recordTo, model);
    if (session.cassette === undefined || recordTo) {
      return { model, upstream: this.serviceOf(model, "leave out --judge"), recordTo };
    }
    const cassette = judgeCassettePath(session.cassette, model);
    if (existsSync(cassette))
      this.inputs.cassettes[cassette] ??= freezeCassette(cassette, this.shell.cwd);
    return { model, cassette };
  }

  /** `offline` is what to suggest when there is no key. */
  private serviceOf(model: string, offline: string): Upstream {
    const request = requestForModel(this.request, model);
    const { upstream, secrets } = resolveUpstream(request, this.shell.env, offline);
    Object.assign(this.secrets, secrets);
    return upstream;
  }

  private recordingCommand(wanted: Wanted, fromScript: boolean): string {
    const mode = fromScript ? "scripted" : "live";
    // The service and the key's variable are the user's own. A cassette may be a stranger's, and chooses neither.
    const service = requestForModel(this.request, wanted.model);
    const baseUrl = fromScript || !service.baseUrl ? undefined : withoutSecrets(service.baseUrl);
    return sessionCommand(service, { ...wanted, mode, record: true, baseUrl });
  }

  private reproducingCommand({ mode, model, judge }: SessionPlan, wanted: Wanted): string {
    const upstream = this.inputs.upstreams[model];
    // A replayed judge reaches no service. A live one of a replay is only ever asked in order to record it.
    const judgeUpstream = mode === "replay" ? undefined : judge?.upstream;
    const request = requestForModel(this.request, upstream ? model : judge?.model);
    const baseUrl = (upstream ?? judgeUpstream)?.url;
    // Flags name one service. A judge with another is left out, since its ratings never change a verdict.
    const judgeIsElsewhere = judgeUpstream !== undefined && judgeUpstream.url !== baseUrl;
    const reachable = judgeIsElsewhere ? { ...request, judge: undefined } : request;
    return sessionCommand(reachable, { ...wanted, mode, model, baseUrl });
  }

  /** A later repeat may have a cassette of its own, which only as many repeats reach. */
  private repeatFlag({ suite, agent, model, repeat, cassette }: SessionPlan): string {
    if (cassette === undefined) return "";
    const first = this.sessions.find(
      (one) => one.suite === suite && one.agent === agent && one.model === model,
    );
    return first && first.cassette !== cassette ? ` --repeat ${repeat + 1}` : "";
  }
}
