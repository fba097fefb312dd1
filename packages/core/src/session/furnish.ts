import type { Sandbox } from "@dhelix-e2e/sandbox/confinement/sandbox";
import { layDown } from "@dhelix-e2e/sandbox/workspace/frozen-files";
import type { Suite } from "../domain/suite.ts";

/**
 * Gives the agent's sandbox the suite's files for HOME and its variables. Those of the agent's adapter win, so that no
 * suite leads an agent past the gateway by mistake.
 */
export function furnish(sandbox: Sandbox, { home, env }: Suite): Sandbox {
  if (home) layDown(home, sandbox.host.home);
  if (!env) return sandbox;
  return {
    ...sandbox,
    spawn: (launch) => sandbox.spawn({ ...launch, env: { ...env, ...launch.env } }),
  };
}
