/**
 * Lets a run begin with the calibration of the build before. Only experiments can show that it still holds, so they
 * are made all the same, once the first verdicts are out, and a run that had other facts is void.
 */
import type { Calibration } from "@dhelix-e2e/agents";
import type { CalibrationHooks } from "@dhelix-e2e/audit";
import { unique } from "@dhelix-e2e/base";

type Lend = NonNullable<CalibrationHooks["lend"]>;

/** Times, ids and sizes differ between two calibrations of one build. */
const VOLATILE = /[\w.-]*\d[\w.-]*/g;

/** Equal for calibrations that lead to the same verdicts. */
function factsOf(calibration: Calibration | undefined): string {
  const { controls, ...traits } = calibration ?? {};
  const { results = [], turns = [], ...others } = controls ?? {};
  const samples = [...results, ...turns].map(({ step, text }) =>
    `${step} ${text}`.replace(VOLATILE, "#"),
  );
  const sorted = (_: string, value: unknown): unknown =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)))
      : value;
  return JSON.stringify([traits, others, unique(samples).sort()], sorted);
}

export class Lender {
  private readonly known = new Map<string, Calibration | undefined>();
  /** The agents that have just been measured, and not built since. */
  private readonly fresh = new Set<string>();
  private loans: { id: string; measure: Parameters<Lend>[1] }[] = [];

  /** Call it before each run. */
  begin(isOfNewBuild: boolean): void {
    this.loans = [];
    if (isOfNewBuild) this.fresh.clear();
  }

  readonly lend: Lend = async ({ id }, measure) => {
    if (this.fresh.has(id)) return this.known.get(id);
    const earlier = this.known.get(id);
    if (earlier) this.loans.push({ id, measure });
    else this.known.set(id, await measure());
    return this.known.get(id);
  };

  /** Measures the agents that were lent a calibration. Resolves to whether each still holds. */
  async holds(signal: AbortSignal, hooks: CalibrationHooks): Promise<boolean> {
    let isSame = true;
    for (const { id, measure } of this.loans) {
      const measured = await measure(hooks);
      signal.throwIfAborted();
      isSame &&= factsOf(measured) === factsOf(this.known.get(id));
      this.known.set(id, measured);
      this.fresh.add(id);
    }
    return isSame;
  }
}
