import { ConversationFold, isTurnsOwn, joinDialects } from "@dhelix-e2e/fixtures";
import { dialectOf } from "@dhelix-e2e/fixtures/cassette";
import { type Exchange, Exchanger, startGateway } from "@dhelix-e2e/fixtures/gateway";
import { Auditor } from "@dhelix-e2e/fixtures/rules";
import { exposePorts, type Launch, type Sandbox } from "@dhelix-e2e/sandbox";
import { FolderView, layDown } from "@dhelix-e2e/sandbox/workspace";
import type { AgentContext, AgentEvent, Conversation, Traffic } from "../domain/agent.ts";
import { revealedExtras } from "../domain/extras.ts";
import { limitsConsent, missingFeature } from "../domain/features.ts";
import { notApplicable, SessionStop } from "../domain/stop.ts";
import type { Suite } from "../domain/suite.ts";
import type { SessionSummary } from "../domain/summary.ts";
import { credentialsFor } from "../domain/upstream.ts";
import { meansNeeded, missingMeans, userSteppedIn } from "../domain/user-actions.ts";
import { Waits } from "./background-waits.ts";
import { HomeWatch } from "./home-watch.ts";
import { Observer } from "./observer.ts";
import { type AssembledReplies, assembleReplies } from "./replies/assemble.ts";
import type { Replies } from "./replies/replies.ts";
import type { Session } from "./session.ts";
import { exchangeLimitStop, generationErrorStop } from "./turn-ending.ts";
import { answerPermission } from "./user.ts";

/** The gateway's view of the current turn, for a driver whose agent does not say when a turn is over. */
function trafficOf(exchanger: Exchanger, { turns }: SessionSummary): Traffic {
  const turn = turns.at(-1);
  const steppedIn = userSteppedIn(turn);
  // An interrupted agent may leave the connection of a held reply open.
  const isBusy = !exchanger.isQuiet && !(steppedIn && exchanger.isStalling);
  const last = turn?.exchanges.findLast(isTurnsOwn);
  const { awaitsTyped } = exchanger.conversation;
  if (!turn || !last) return { isBusy, awaitsTyped };
  const isFinal = steppedIn || (last.finish === "stop" && last.text !== "" && !awaitsTyped);
  const lastReply = { text: last.text, isFinal, at: Date.parse(last.ts ?? "") };
  const results = turn.toolUses.map(({ result }) => result?.text ?? "");
  return {
    isBusy,
    awaitsTyped,
    lastReply,
    texts: [...turn.exchanges.map(({ text }) => text), ...results],
  };
}

/**
 * Gives the agent's sandbox the suite's files for HOME and its variables. Those of the agent's adapter win, so that no
 * suite leads an agent past the gateway by mistake.
 */
function withSuiteSettings(sandbox: Sandbox, { home, env }: Suite): Sandbox {
  if (home) layDown(home, sandbox.host.home);
  if (!env) return sandbox;
  return {
    ...sandbox,
    spawn: (launch) => sandbox.spawn({ ...launch, env: { ...env, ...launch.env } }),
  };
}

/** The variables of `--env` outrank all others, except those that hold one of `gateway`'s values. */
function withUserVariables(
  sandbox: Sandbox,
  given: Record<string, string>,
  gateway: readonly string[],
): Sandbox {
  if (Object.keys(given).length === 0) return sandbox;
  function spawn({ env = {}, ...launch }: Launch): ReturnType<Sandbox["spawn"]> {
    const taken = Object.keys(given).find((name) =>
      gateway.some((value) => env[name]?.includes(value)),
    );
    if (taken === undefined) return sandbox.spawn({ ...launch, env: { ...env, ...given } });
    const message = `--env cannot set ${taken}, which leads the agent to the gateway. Leave it out. A service is named with --base-url and --api-key-env.`;
    throw new SessionStop("errored", message, { cause: "harness" });
  }
  return { ...sandbox, spawn };
}

/** An agent in its sandbox, joined to its replies through a gateway. */
export interface AgentLink extends AssembledReplies {
  conversation: Conversation;
  /** Starts the agent again, with no memory of `conversation`. */
  startConversation(): Promise<Conversation>;
  exchanger: Exchanger;
  observer: Observer;
  waits: Waits;
  /** The workspace, as the agent is changing it. */
  files: FolderView;
  auditor: Auditor;
  sandbox: Sandbox;
  home: HomeWatch;
  /** The agent sees the end of a reply only when this has resolved. The user sets it, to act during a reply. */
  hold: { beforeEnd?(exchange: Exchange): Promise<void> };
  /** Kills the agent, and resolves when its last exchange is on record. Safe to call twice. */
  close(): Promise<void>;
}

export async function linkAgent(session: Session, sandbox: Sandbox): Promise<AgentLink> {
  const { spec, secrets, driver, token, evidence, recorder, stopSwitch } = session;
  const recorded = spec.cassette && dialectOf(spec.cassette.origin);
  const { keepsHistory } = driver;
  const dialect = joinDialects(recorded, driver.dialect, { keepsHistory });
  const fold = new ConversationFold(dialect);
  const observer = new Observer(evidence, driver, sandbox.inside.workspace, fold.background);
  const auditor = new Auditor({
    ...session.plugins.rules,
    past: fold.past,
    simulation: spec.upstream || spec.improvise ? undefined : spec.suite.provider,
    redactor: evidence.redactor,
    onFinding: (finding) => evidence.emit({ type: "finding", ...finding }),
  });
  const waits = new Waits(observer.background, spec.limits, stopSwitch);
  const hold: AgentLink["hold"] = {};
  let replies: Replies | undefined;
  const exchanger = new Exchanger({
    source: {
      answer: (generation) =>
        replies?.answer(generation) ?? Promise.reject(new Error("The session has not begun.")),
    },
    redactor: evidence.redactor,
    conversation: fold,
    toolFailed: (result) => observer.toolFailed(result),
    onRequest(generation, { entry, move }) {
      if (stopSwitch.reason) throw stopSwitch.reason;
      recorder.hear(generation);
      const count = observer.request(generation);
      auditor.request(entry, move);
      if (count > spec.limits.maxExchanges) {
        throw exchangeLimitStop(generation.turn, spec.limits.maxExchanges);
      }
    },
    async onExchange(exchange) {
      recorder.add(exchange);
      const fatal = generationErrorStop(spec.suite, observer.exchange(exchange));
      if (fatal) stopSwitch.stop(fatal);
      await replies?.afterExchange?.(exchange);
      await hold.beforeEnd?.(exchange);
    },
    onStop: (reason) => stopSwitch.stop(reason),
  });
  const gateway = await startGateway({
    exchanger,
    token,
    model: spec.plan.model,
    onAuxiliary: stopSwitch.guard((request) =>
      evidence.emit({ type: "auxiliary_request", ...request }),
    ),
  });
  const { debug } = spec.settings;
  const tell = (line: string): void => session.onDebug?.(evidence.redactor.text(line));
  const tellOfPort = (inside: number, address: string): void =>
    tell(`The agent's port ${inside} is open at ${address}`);
  const closePorts = debug ? exposePorts(sandbox, tellOfPort) : undefined;
  const close = async (): Promise<void> => {
    closePorts?.();
    await sandbox.close();
    await gateway.close();
    replies?.close?.();
  };

  try {
    const lack = missingMeans(spec.suite.turns, driver.means) ?? missingFeature(spec.suite, driver);
    if (lack !== undefined) throw notApplicable(lack);
    await sandbox.allowPort(Number(new URL(gateway.url).port), gateway.serve);
    const [agentRoot] = spec.agent.readable;
    const places = {
      ...sandbox.inside,
      // Outside a mount namespace TMPDIR is a link, and some programs print where it leads.
      ...(sandbox.kind !== "bubblewrap" && { "tmp:real": sandbox.host.tmp }),
      gateway: gateway.url,
      ...(agentRoot && { agent: sandbox.pathInside(agentRoot) }),
    };
    recorder.places = places;
    const files = new FolderView(sandbox.host.workspace);
    const readFile = (path: string): string | undefined => files.readText(path);
    const assembled = assembleReplies({ ...session, dialect, places, readFile, waits });
    replies = assembled.replies;
    const logName = `${driver.output}-${spec.agent.id}.jsonl`;
    const rawFiles = { stdout: `raw-${logName}`, stderr: "stderr.log", terminal: "terminal.cast" };
    const mayAsk = limitsConsent(spec.suite) && driver.means?.includes("permission");
    const { env, args } = revealedExtras(spec.agent.extras, secrets);
    const context: AgentContext = {
      sandbox: withUserVariables(withSuiteSettings(sandbox, spec.suite), env, [gateway.url, token]),
      args,
      isDebugged: debug,
      gatewayUrl: gateway.url,
      token,
      model: spec.plan.model,
      credentials: credentialsFor(spec.agent, secrets),
      readable: spec.agent.readable,
      userWill: [
        ...meansNeeded([...spec.suite.turns, mayAsk ? { permission: "deny" } : {}]),
        ...(spec.suite.userWill ?? []),
      ],
      features: spec.suite.features,
      onPermission: (what) =>
        answerPermission(session, what).catch((error: unknown) => {
          stopSwitch.stop(error);
          return false;
        }),
      traffic: () => trafficOf(exchanger, evidence.summary),
      onRaw: stopSwitch.guard((stream: keyof typeof rawFiles, line: string) => {
        evidence.appendLine(rawFiles[stream], line);
        if (debug && stream === "stderr") tell(line);
      }),
      onExit: () => observer.background.agentExited(),
      onEvent: stopSwitch.guard((event: AgentEvent) => {
        observer.agentEvent(event);
        evidence.appendLine(`normalized-${logName}`, JSON.stringify(event));
      }),
    };
    const startConversation = async (): Promise<Conversation> => driver.start(context);
    const conversation = await startConversation();
    const home = new HomeWatch(sandbox.host.home);
    const parts = { conversation, exchanger, observer, waits, auditor, sandbox, files, home, hold };
    return { ...assembled, ...parts, startConversation, close };
  } catch (error) {
    await close();
    throw error;
  }
}
