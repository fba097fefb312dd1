/**
 * File names are bytes. One that is not UTF-8 is shown with a private-use character for each byte above 127, so that
 * it is still well-formed text for globs, logs and reports, and can be turned back.
 */
import { isUtf8 } from "node:buffer";

const FIRST_STAND_IN = 0xef00;
const STAND_IN = /([\uef80-\uefff])/;

export function nameOf(bytes: Buffer): string {
  const text = bytes.toString();
  if (isUtf8(bytes) && !STAND_IN.test(text)) return text;
  return String.fromCharCode(
    ...[...bytes].map((byte) => (byte < 128 ? byte : FIRST_STAND_IN + byte)),
  );
}

export function bytesOf(path: string): Buffer {
  const pieces = path
    .split(STAND_IN)
    .map((piece, at) =>
      at % 2 === 0 ? Buffer.from(piece) : Buffer.of(piece.charCodeAt(0) - FIRST_STAND_IN),
    );
  return Buffer.concat(pieces);
}
