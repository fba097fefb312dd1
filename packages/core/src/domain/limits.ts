export interface Limits {
  /** A turn fails on reaching this many exchanges. */
  maxExchanges: number;
  turnTimeoutMs: number;
  /** For each build or test command that a check runs. */
  commandTimeoutMs: number;
  sessionTimeoutMs: number;
}

export const DEFAULT_LIMITS: Limits = {
  maxExchanges: 50,
  turnTimeoutMs: 180_000,
  commandTimeoutMs: 120_000,
  sessionTimeoutMs: 30 * 60_000,
};

/** Later layers win: the defaults, then the suite, then flags. */
export function resolveLimits(...layers: readonly Partial<Limits>[]): Limits {
  const given = layers
    .flatMap((layer) => Object.entries(layer))
    .filter(([, value]) => value !== undefined);
  return { ...DEFAULT_LIMITS, ...Object.fromEntries(given) };
}
