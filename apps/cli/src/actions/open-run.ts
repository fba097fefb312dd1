import { stateHome } from "@dhelix-e2e/core/locations";
import { type RunState, RunStore, resolveRunId } from "@dhelix-e2e/core/run/store";

export interface WhereOptions {
  redis?: string;
}

/** The run that a `RUN` argument names, as far as it has got. */
export async function openRun(reference: string, _where: WhereOptions): Promise<RunState> {
  const store = new RunStore(stateHome());
  return store.state(resolveRunId(reference, store.ids()));
}
