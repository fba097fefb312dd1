import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "@dhelix-e2e/base/errors";
import { REDACTED, Redactor } from "@dhelix-e2e/fixtures/redact";
import type { AgentInstall } from "../../domain/agent.ts";
import type { SessionEvent } from "../../domain/events.ts";
import { type Secrets, secretValues } from "../../domain/upstream.ts";
import { FolderView, readFound } from "../../workspace/files.ts";
import { readObject } from "../../workspace/snapshots.ts";

export interface ScrubbedSession {
  agent: AgentInstall;
  secrets: Secrets;
  /** The evidence folder. */
  dir: string;
  warn(message: string): void;
}

/**
 * An agent that holds its own login can write it into a file. The result takes the login out of each turn's file
 * versions, from which diffs are made, and at the end out of the workspace.
 */
export function loginScrubber({
  agent,
  secrets,
  dir,
  warn,
}: ScrubbedSession): (event: SessionEvent) => void {
  if (!agent.direct) return () => undefined;
  // Latin-1 gives each byte a character of its own, so the rest of a file stays as it is.
  const forms = new Redactor(secretValues(secrets)).forms.map((form) =>
    Buffer.from(form).toString("latin1"),
  );
  const scrub = (path: string | Buffer, bytes: Buffer | undefined): void => {
    const text = bytes?.toString("latin1") ?? "";
    const clean = forms.reduce((rest, form) => rest.replaceAll(form, REDACTED), text);
    if (clean === text) return;
    try {
      const { mode } = statSync(path);
      // It may be read-only.
      rmSync(path);
      writeFileSync(path, clean, { encoding: "latin1", mode, flag: "wx" });
    } catch (error) {
      warn(`${path} still holds the login of ${agent.id}: ${messageOf(error)}`);
    }
  };
  const objects = join(dir, "objects");
  const workspace = join(dir, "workspace");
  return (event) => {
    if (event.type === "turn_end" || event.type === "files_changed") {
      for (const { after = "" } of event.changes) {
        scrub(join(objects, after), readObject(objects, after));
      }
    } else if (event.type === "session_end" && existsSync(workspace)) {
      for (const { kind, at } of new FolderView(workspace).walk({ withBuildOutput: true })) {
        if (kind === "file") scrub(at, readFound(at));
      }
    }
  };
}
