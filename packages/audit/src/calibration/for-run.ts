/** Freezes into a planned run what is known of its agents by experiment. */

import { AGENT_FILE_ADAPTER, type Calibration, calibrationSchema } from "@dhelix-e2e/agents";
import { asObject, InputError, messageOf } from "@dhelix-e2e/base";
import { type AgentInstall, checksOf, type Suite } from "@dhelix-e2e/core";
import type { PlannedRun, Warn } from "@dhelix-e2e/core/run";

export interface CalibrationHooks {
  warn?: Warn;
  /** Called before the first experiment. Aborting its signal leaves the agent uncalibrated. */
  onCalibrate?(agent: AgentInstall): AbortSignal | undefined;
  /** May give the run an earlier calibration. It must then `measure` later, and void the run if the two differ. */
  lend?(
    agent: AgentInstall,
    measure: (hooks?: CalibrationHooks) => Promise<Calibration | undefined>,
  ): Promise<Calibration | undefined>;
}

/** A built-in agent's adapter says enough, except to a drill and where its words are set against controls. */
function needsMeasuring(suite: Suite): boolean {
  return (
    suite.kind === "drill" ||
    suite.wantsCalibration === true ||
    suite.turns.some(({ ends = "normally" }) => ends !== "normally") ||
    checksOf(suite).some(
      ({ saysItFailed, mayBeCut, unlessRefused }) => saysItFailed || mayBeCut || unlessRefused,
    )
  );
}

/** Never throws: the run itself then meets whatever is wrong with the agent, and reports it. */
async function calibrationFor(
  given: AgentInstall,
  { manifest: { settings }, secrets }: PlannedRun,
  { warn, onCalibrate }: CalibrationHooks,
): Promise<Calibration | undefined> {
  // What is added for a debugger may make the agent wait for one.
  const agent = settings.debug ? { ...given, extras: undefined } : given;
  const { KeptCalibration } = await import("./kept.ts");
  const kept = new KeptCalibration(agent, settings);
  const earlier = settings.debug ? kept.readNewest() : kept.read();
  if (earlier) return earlier;
  const signal = onCalibrate?.(agent) ?? new AbortController().signal;
  const report = (problem: string): void => {
    const [reason] = problem.split("\n");
    if (!signal.aborted) warn?.(`${agent.id} could not be calibrated in full. ${reason}`);
  };
  try {
    const { calibrate } = await import("./calibrate.ts");
    const { calibration, problem } = await calibrate(agent, settings, signal, secrets);
    if (problem === undefined) kept.write(calibration);
    else report(problem);
    return calibration;
  } catch (error) {
    report(messageOf(error));
    return undefined;
  }
}

/** Throws InputError for a cassette whose own calibration is damaged. */
export async function calibrateRun(run: PlannedRun, hooks: CalibrationHooks = {}): Promise<void> {
  const { manifest, inputs } = run;
  for (const { origin, label } of Object.values(inputs.cassettes)) {
    if (!origin.calibration || calibrationSchema.safeParse(origin.calibration).success) continue;
    throw new InputError(`The calibration in ${label} is damaged.`, "Record it again.");
  }
  for (const [name, agent] of Object.entries(inputs.agents)) {
    const suites = manifest.sessions
      .filter((plan) => plan.agent === name && plan.cassette === undefined)
      .flatMap((plan) => inputs.suites[plan.suite] ?? []);
    const isWanted = suites.some(
      (suite) => agent.adapter === AGENT_FILE_ADAPTER || needsMeasuring(suite),
    );
    const isAllowed = !agent.direct && asObject(agent.settings?.file).calibrate !== false;
    if (!isWanted || !isAllowed) continue;
    const measure = (own = hooks): Promise<Calibration | undefined> =>
      calibrationFor(agent, run, own);
    agent.calibration = await (hooks.lend?.(agent, measure) ?? measure());
  }
}
