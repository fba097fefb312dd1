import { asObjects, asString, type Group, groupBy } from "@dhelix-e2e/base";
import type { CheckReport, SessionReport } from "../model/schema.ts";
import { checksOf, failuresOf, hasPassed, type PlacedCheck, setupOf } from "../model/sessions.ts";
import { clip } from "../model/wording.ts";

export const issuesOf = (session: SessionReport): PlacedCheck[] =>
  checksOf(session).filter((check) => !hasPassed(check));

/** Why the session stopped, unless its message only repeats the first check that did not pass. */
export function stopReason(session: SessionReport): string | undefined {
  const isRepeat = issuesOf(session).some(({ message }) =>
    session.message.endsWith(`First: ${message}`),
  );
  return isRepeat || hasPassed(session) ? undefined : session.message;
}

/** The failed tests that a check names, or else the end of its command's output. */
export function evidenceText({ data }: CheckReport, maxLines: number): string {
  const failures = asObjects(data?.failures).map(
    ({ name, message }) => `${asString(name)}: ${asString(message)}`,
  );
  const lines =
    failures.length > 0
      ? failures.join("\n").split("\n").slice(0, maxLines)
      : asString(data?.output).trimEnd().split("\n").slice(-maxLines);
  return lines.map((line) => clip(line, 240)).join("\n");
}

/** Sessions that went wrong in the same way are one failure. Within a verdict, the commonest come first. */
export function distinctFailures(sessions: readonly SessionReport[]): Group<SessionReport>[] {
  const unexpected = failuresOf(sessions).filter(({ knownFailure }) => !knownFailure);
  const distinct = groupBy(unexpected, (session) => [
    session.suite,
    setupOf(session),
    session.verdict,
    stopReason(session),
    issuesOf(session).map(({ label }) => label),
  ]);
  return groupBy(distinct, ([{ verdict }]) => verdict).flatMap((same) =>
    same.sort((a, b) => b.length - a.length),
  );
}
