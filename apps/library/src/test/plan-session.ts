/** From the options of `openSession` to a planned run of one session, whose suite has no turns yet. */
import { resolve } from "node:path";
import { agentCatalog } from "@dhelix-e2e/agents";
import { InputError, type JsonObject, pick } from "@dhelix-e2e/base";
import { nonEmptyText, validateValue } from "@dhelix-e2e/base/input";
import {
  type AgentDriver,
  missingFeature,
  missingMeans,
  type Plugins,
  type SessionPlan,
  type Suite,
} from "@dhelix-e2e/core";
import {
  type PlannedRun,
  type RunHooks,
  type RunRequest,
  requestFromOptions,
} from "@dhelix-e2e/core/run";
import { loadSuiteHead } from "@dhelix-e2e/core/suite";
import * as z from "zod";
import { planRequest, pluginsFor } from "../runs/plan.ts";
import { HOW_TO_RECORD, settleMode, TEST_MODES } from "../test-mode.ts";
import { RUN_FIELDS, SUITE_FIELDS } from "./session-types.ts";

const LABEL = "openSession";

const optionsSchema = z.strictObject({
  agent: nonEmptyText.optional(),
  mode: z.enum(TEST_MODES).optional(),
  cassette: nonEmptyText.optional(),
  record: z.boolean().optional(),
  model: nonEmptyText.optional(),
  permission: z.enum(["allow", "deny"]).optional(),
  calibrate: z.boolean().optional(),
  // The schemas of suites and plans validate these.
  ...Object.fromEntries([...SUITE_FIELDS, ...RUN_FIELDS].map((name) => [name, z.any().optional()])),
});

type Options = z.infer<typeof optionsSchema>;

export interface PlannedSession {
  run: PlannedRun;
  plan: SessionPlan;
  suite: Suite;
  /** The suite's fields, as the test wrote them. */
  head: JsonObject;
  plugins: Plugins;
  driver: AgentDriver;
}

function repliesOf(options: Options & JsonObject): RunRequest {
  const { model, baseUrl, liveOnDivergence } = options;
  const cassette = options.cassette && resolve(options.cassette);
  const recorded = (model ?? baseUrl) === undefined ? "scripted" : "live";
  const asked = { ...options, cassette };
  const { replies: mode, records } = settleMode(asked, { plain: "scripted", recorded });
  // In a replay, the cassette says which model it was.
  const models = model !== undefined && (mode === "live" || liveOnDivergence) ? [model] : undefined;
  return { mode, models, cassetteFile: cassette, record: records };
}

/** Throws InputError. */
export async function planSession(
  given: unknown,
  hooks: Pick<RunHooks, "signal" | "warn">,
): Promise<PlannedSession> {
  const options: Options & JsonObject = validateValue(given, LABEL, optionsSchema);
  const agents = options.agent === undefined ? undefined : [options.agent];
  const request = {
    ...requestFromOptions({ ...pick(options, RUN_FIELDS), agents }),
    ...repliesOf(options),
  };
  const plugins = pluginsFor(request);
  const head = { id: "test", ...pick(options, SUITE_FIELDS) };
  const loaded = loadSuiteHead(head, plugins, LABEL);
  loaded.checks.push({ type: "turns_completed" });
  loaded.wantsCalibration = options.calibrate;

  const run = await planRequest(request, { ...hooks, suites: [loaded] });
  const [plan, other] = run.manifest.sessions;
  const suite = run.inputs.suites[loaded.id];
  const agent = run.inputs.agents[plan?.agent ?? ""];
  if (!plan || !suite || !agent || other) {
    throw new InputError(`${LABEL}: a session has one agent.`, "Open one for each.");
  }
  // The usual advice is a command for a suite's file, which a test has not.
  plan.rerecord &&= HOW_TO_RECORD;
  const driver = agentCatalog.driverFor(agent);
  const { permission } = options;
  const lack = missingMeans([{ permission }], driver.means) ?? missingFeature(suite, driver);
  if (lack !== undefined) throw new InputError(`${agent.id} cannot take this session: ${lack}.`);
  // Any later turn may restart the agent, so it must keep its conversation from the start.
  suite.userWill = driver.means?.filter(
    (means) => means === "kill" || (means === "permission" && permission !== undefined),
  );
  return { run, plan, suite, head, plugins, driver };
}
