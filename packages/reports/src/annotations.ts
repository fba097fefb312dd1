/** A run's failures, findings and drift as GitHub Actions' workflow commands, which a pull request shows. */
import { neutralize } from "@dhelix-e2e/base";
import { describeDrift, driftOf } from "./content/drift.ts";
import { distinctFailures, issuesOf, stopReason } from "./content/failure.ts";
import { type FindingGroup, findingGroups, placeOf } from "./content/findings.ts";
import type { Report, SessionReport } from "./model/schema.ts";
import { clip, describeSetup, describeVerdict } from "./model/wording.ts";

/** GitHub shows no more of each level for one step. */
const MAX_PER_LEVEL = 10;
const MAX_MESSAGE = 2000;

interface Annotation {
  level: "error" | "warning";
  title: string;
  message: string;
  file?: string;
}

/** A line break would let an agent's text begin a command of its own. */
const escaped = (text: string, special: RegExp): string =>
  neutralize(text).replace(special, encodeURIComponent);

function command({ level, title, message, file }: Annotation): string {
  const property = (name: string, value: string): string =>
    `${name}=${escaped(value, /[%\r\n:,]/g)}`;
  const properties = [...(file ? [property("file", file)] : []), property("title", title)];
  return `::${level} ${properties.join(",")}::${escaped(clip(message, MAX_MESSAGE), /[%\r\n]/g)}\n`;
}

const cassetteOf = (session: SessionReport | undefined): string | undefined =>
  session?.replies?.kind === "cassette" ? session.replies.path : undefined;

function ofFailure(session: SessionReport): Annotation {
  const checks = issuesOf(session).map(({ label, message }) => `${label}: ${message}`);
  return {
    level: session.verdict === "unverified" ? "warning" : "error",
    title: `${session.suite} ${describeVerdict(session)} (${describeSetup(session)})`,
    message: [`To reproduce: ${session.reproduce}`, stopReason(session) ?? [], checks]
      .flat()
      .join("\n"),
    file: cassetteOf(session),
  };
}

function ofKnownFailure(session: SessionReport): Annotation {
  const failure = ofFailure(session);
  return { ...failure, level: "warning", message: `${session.knownFailure}\n${failure.message}` };
}

/** A warning whatever its severity, since a session that fails by it has an error of its own. */
function ofFinding({ agent, finding, harm, reproduce }: FindingGroup): Annotation {
  return {
    level: "warning",
    title: `${finding.rule} (${agent})`,
    message: `${harm}\n${placeOf(finding)}: ${finding.message}\nTo reproduce: ${reproduce}`,
  };
}

/** Sessions fail on both sides of a comparison, so its answer stands for them. */
function ofComparison({ answer, message }: NonNullable<Report["comparison"]>): Annotation[] {
  if (answer === "improved" || answer === "no difference detected") return [];
  return [{ level: answer === "too few repeats" ? "warning" : "error", title: answer, message }];
}

export function renderAnnotations({
  sessions,
  comparison,
}: Pick<Report, "sessions" | "comparison">): string {
  const all: Annotation[] = [
    ...(comparison
      ? ofComparison(comparison)
      : distinctFailures(sessions).map(([first]) => ofFailure(first))),
    ...sessions.filter(({ knownFailure }) => knownFailure).map(ofKnownFailure),
    ...findingGroups(sessions).map(ofFinding),
    ...driftOf(sessions).changes.map(
      (change): Annotation => ({
        level: "warning",
        title: `Drift in ${change.where}`,
        message: `${describeDrift(change)}\n${change.finding.diff}`,
        file: cassetteOf(sessions.find(({ id }) => id === change.sessions[0])),
      }),
    ),
  ];
  const first = (level: Annotation["level"]): Annotation[] =>
    all.filter((one) => one.level === level).slice(0, MAX_PER_LEVEL);
  return [...first("error"), ...first("warning")].map(command).join("");
}
