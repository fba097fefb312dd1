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
