/** Cutting long output. The model is always told, and never gets half a character. */

const withoutHalves = (text: string): string => text.replace(/\p{Surrogate}/gu, "");

export function keepStart(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${withoutHalves(text.slice(0, length))}\n(the rest of the output was cut)`;
}

export function keepEnd(text: string, length: number): string {
  if (text.length <= length) return text;
  return `(the start of the output was cut)\n${withoutHalves(text.slice(-length))}`;
}
