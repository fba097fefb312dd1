import { createHash } from "node:crypto";

export function sha256(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}

const CONTROLS = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

const unicodeEscape = (mark: string): string =>
  `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Makes control characters visible, so that untrusted text cannot move the cursor, recolour or reorder a line. */
export function neutralize(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROLS, unicodeEscape);
}

/** JSON that is safe to print: `JSON.stringify` leaves some controls as they are. It parses to the same value. */
export function safeJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(CONTROLS, unicodeEscape);
}
