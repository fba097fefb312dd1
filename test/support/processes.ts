import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";

/** A long sleep whose command line no other process has. */
export const uniqueSleep = () => `sleep 120.${randomInt(1e8, 1e9)}`;

export function processesMentioning(text: string) {
  return execFileSync("ps", ["-axww", "-o", "command="], {
    encoding: "utf8",
    maxBuffer: 64 * 1024 * 1024,
  })
    .split("\n")
    .filter((line) => line.includes(text));
}
