/** Durations and sizes, as users write them. */

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const PART = /(\d+(?:\.\d+)?) ?(ms|s|m|h|d) ?/g;

/** The longest delay that a timer can hold; a longer one would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

export const DURATION_HINT = "Write a duration with its unit, such as 500ms, 90s, 2m or 1h30m.";

/** Milliseconds, or undefined unless the text is a positive duration with units. */
export function parseDuration(text: string): number | undefined {
  const plain = text.trim().toLowerCase();
  if (plain.replace(PART, "") !== "") return undefined;
  const parts = [...plain.matchAll(PART)].map(
    ([, amount, unit]) => Number(amount) * (UNIT_MS[unit ?? ""] ?? 0),
  );
  const total = Math.round(parts.reduce((sum, part) => sum + part, 0));
  return total > 0 ? total : undefined;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 60_000) return `${Number((ms / 1000).toFixed(1))}s`;
  const seconds = Math.round(ms / 1000);
  const parts = [
    `${Math.floor(seconds / 3600)}h`,
    `${Math.floor(seconds / 60) % 60}m`,
    `${seconds % 60}s`,
  ];
  return parts.filter((part) => !part.startsWith("0")).join("");
}

export const SIZE_HINT = "Give a size with its unit, such as 512M or 4G.";

const UNITS = ["K", "M", "G", "T"];

/** Bytes. Takes `512M`, `1.5GB` and `2 GiB`, all in powers of 1,024; leaves `512` and `0G`. */
export function parseSize(text: string): number | undefined {
  const [, amount, unit = ""] = /^(\d*\.?\d+) ?([KMGT])(?:i?B)?$/i.exec(text.trim()) ?? [];
  const bytes = Math.round(Number(amount) * 1024 ** (UNITS.indexOf(unit.toUpperCase()) + 1));
  return bytes > 0 ? bytes : undefined;
}

export function formatSize(bytes: number): string {
  const reached = UNITS.findLastIndex((_, at) => bytes >= 1024 ** (at + 1));
  const unit = Math.max(0, reached);
  return `${Number((bytes / 1024 ** (unit + 1)).toFixed(1))} ${UNITS[unit]}iB`;
}
