/** Keeps secrets out of a session's evidence folder. */
import { rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "@dhelix-e2e/base";
import { SecretMasker } from "@dhelix-e2e/fixtures";
import { readFound, readObject, walk } from "@dhelix-e2e/sandbox/workspace";
import type { SessionEvent } from "../../domain/events.ts";
import { holdsSecret } from "../../domain/extras.ts";
import type { SessionSpec } from "../../domain/manifest.ts";
import type { Suite } from "../../domain/suite.ts";
import { EVENTS_FILE } from "./event-file.ts";

/** What a prompt or a check spells out is the test's own data, and is compared to the letter. */
export function maskerFor({ turns, checks, customChecks }: Suite, keys: string[]): SecretMasker {
  return new SecretMasker(keys, process.env, JSON.stringify([turns, checks, customChecks]));
}

/**
 * An agent can write a secret that it has seen into a file. The result takes secrets out of the workspace, the file
 * versions and the raw logs when the session ends, and an agent's own login out of each turn's file versions at once.
 */
export function fileScrubber(
  { spec, dir, warn }: { spec: SessionSpec; dir: string; warn(message: string): void },
  masker: SecretMasker,
): (event: SessionEvent) => void {
  const scrub = (path: string | Buffer, bytes: Buffer | undefined): void => {
    const clean = bytes && masker.bytes(bytes);
    if (!clean || clean === bytes) return;
    // The run keeps the starting files anyway, and grading again needs them as they were.
    const given = bytes.toString("base64");
    if (Object.values(spec.suite.startingFiles).some(({ base64 }) => base64 === given)) return;
    try {
      const { mode } = statSync(path);
      // It may be read-only.
      rmSync(path);
      writeFileSync(path, clean, { mode, flag: "wx" });
    } catch (error) {
      warn(`${path} still holds a secret: ${messageOf(error)}`);
    }
  };
  const objects = join(dir, "objects");
  const holdsLogin = spec.agent.direct !== undefined || holdsSecret(spec.agent.extras);
  // These are slow to read, which is worth it only for an agent that was handed a real login.
  const skips = (name: string): boolean =>
    !holdsLogin && (name === ".git" || name === "node_modules");
  return (event) => {
    if (holdsLogin && (event.type === "turn_end" || event.type === "files_changed")) {
      for (const { after = "" } of event.changes) {
        scrub(join(objects, after), readObject(objects, after));
      }
    } else if (event.type === "session_end" && (holdsLogin || masker.hasMasked)) {
      for (const { kind, path, at } of walk(Buffer.from(dir), { skips })) {
        if (kind === "file" && path !== EVENTS_FILE) scrub(at, readFound(at));
      }
    }
  };
}
