/** For a session whose suite is written as it goes, such as by a test. The engine plays its turns like any others. */
import type { ScriptStep } from "@dhelix-e2e/fixtures";
import { parseCassette } from "@dhelix-e2e/fixtures/cassette";
import type { CheckSpec } from "../domain/check-result.ts";
import { withOwnFeatures } from "../domain/features.ts";
import { withInstructionFile } from "../domain/instruction-file.ts";
import type { Suite, Turn } from "../domain/suite.ts";
import type { Session } from "./session.ts";

/** One more turn with its replies, or more checks of the last turn. */
export type SuitePart = Pick<Suite, "customChecks"> &
  ({ turn: Turn; steps: ScriptStep[] } | { checks: CheckSpec[] });

export interface TurnSource {
  /** Called when the session is ready, and when a part has been played and graded. Undefined ends the session. */
  next(session: Session): Promise<SuitePart | undefined>;
  /** Whether the user wants the current turn interrupted now. */
  readonly wantsInterrupt: boolean;
  /** Answers a request for permission, in a turn that states no answer. Undefined leaves it to the suite. */
  permits(what: string): Promise<boolean | undefined>;
}

function mergedCustomChecks({ customChecks: known }: Suite, { customChecks: added }: SuitePart) {
  return added ? { ...added, files: { ...known?.files, ...added.files } } : known;
}

/** Changes `suite`, whose lists the parts of a running session hold on to. */
export function extendSuite(suite: Suite, part: SuitePart): void {
  suite.customChecks = mergedCustomChecks(suite, part);
  if ("turn" in part) {
    suite.turns.push({ ...part.turn, checks: [...part.turn.checks] });
    suite.script?.push(part.steps);
  } else suite.turns.at(-1)?.checks.push(...part.checks);
}

/** The part as this session's agent meets it. */
function inAgentsTerms(part: SuitePart, { spec, driver }: Session): SuitePart {
  const own =
    "turn" in part ? { turns: [part.turn], script: [part.steps] } : { ...part, turns: [] };
  const renamed = withInstructionFile({ ...spec.suite, ...own }, driver.instructionFile);
  const { turns, script, checks } = withOwnFeatures(renamed, driver);
  const [turn] = turns;
  return turn ? { ...part, turn, steps: script?.[0] ?? [] } : { ...part, checks };
}

/** A recorded prompt is the test's own data, but the test has yet to send it when the cassette is read. */
export function allowRecordedPrompts({ spec: { cassette }, evidence }: Session): void {
  if (!cassette) return;
  const { prompts } = parseCassette(cassette.text, cassette.label).suite;
  evidence.redactor.allow(JSON.stringify(prompts));
}

/** Adds each part to the session's suite. It yields the turns, and has `grade` run the checks that come between them. */
export async function* turnsFrom(
  source: TurnSource,
  session: Session,
  grade: (checks: readonly CheckSpec[], turn: number) => Promise<void>,
): AsyncGenerator<Turn> {
  const { spec, evidence, stopSwitch } = session;
  while (!stopSwitch.reason) {
    const given = await stopSwitch.awaitUser(source.next(session));
    if (!given) return;
    const part = inAgentsTerms(given, session);
    evidence.redactor.allow(JSON.stringify({ ...part, steps: undefined }));
    extendSuite(spec.suite, part);
    if ("turn" in part) yield part.turn;
    else await grade(part.checks, spec.suite.turns.length - 1);
  }
}
