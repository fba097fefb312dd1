export interface LoopSettings {
  maxTokens: number;
  maxContextTokens: number;
  stream: boolean;
}

/** The settings that the adapter passed as JSON. A suite's `env` may give the agent other limits. */
export function readSettings(json: string, env: NodeJS.ProcessEnv): LoopSettings {
  const given: LoopSettings = JSON.parse(json);
  return {
    ...given,
    maxTokens: Number(env.E2E_MAX_TOKENS) || given.maxTokens,
    maxContextTokens: Number(env.E2E_MAX_CONTEXT_TOKENS) || given.maxContextTokens,
  };
}
