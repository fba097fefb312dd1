export const unique = <T>(values: Iterable<T>): T[] => [...new Set(values)];

export const sum = (values: readonly number[]): number =>
  values.reduce((total, value) => total + value, 0);

/** A total with an unknown part is unknown. */
export function knownSum(values: readonly (number | null)[]): number | null {
  return values.every((value) => value !== null) ? sum(values) : null;
}

export function knownMean(values: readonly (number | null)[]): number | null {
  const total = knownSum(values);
  return total === null || values.length === 0 ? null : total / values.length;
}

export type Group<T> = [T, ...T[]];

/** Items with equal keys, in order of first appearance. */
export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): Group<T>[] {
  const groups = new Map<string, Group<T>>();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

export function mapValues<Key extends string, From, To>(
  record: Record<Key, From>,
  change: (value: From, key: Key) => To,
): Record<Key, To> {
  const entries = Object.entries<From>(record).map(([key, value]) => [
    key,
    change(value, key as Key),
  ]);
  return Object.fromEntries(entries);
}

/** Such as "a, b and 3 more". */
export function nameFirst(names: readonly string[], limit: number): string {
  const rest = names.length - limit;
  return names.slice(0, limit).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}
