/**
 * Finds what a reply states about running the tests. A suite may let a claim fail a session, so only known forms of a plain
 * statement count. Advice, a wish or a condition has none of those forms, in whatever words it comes.
 */

export type Claim = { words: string } & (
  | { kind: "ran" | "pass" | "fail" }
  | { kind: "count"; count: number }
);

const NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split(
  " ",
);
const COUNT = String.raw`(\d+|${NUMBER_WORDS.join("|")})`;
const TESTS = "(?:tests?(?: suite| cases?)?|suite)";
/** Takes "passes" and "ok"; leaves "passes a Map" and "pass --version". */
const PASS = String.raw`(?:pass(?:es|ed|ing)?|green|ok|succeed(?:s|ed)?)\b(?! (?:an?|the|it|its|their)\b| --?\w)`;
const OUT_OF = String.raw`(?:/| of | out of )\d+`;
const FILLER = "(?:(?:now|still|all|are|is|were|have|has|both|also|again) )*";

/** Takes "the tests should pass", "I did not run the tests" and "run the tests to see"; leaves "the tests pass". */
const NOT_A_STATEMENT =
  /\b(should|would|will|could|might|may|must|can|cannot|once|until|if|when|whether|unless|not|never|unable|to (make|see|get|run))\b|n['’]t\b|['’]ll\b|\?|못|않|하면/;
/** Takes "the other tests pass" and "the new test passes"; leaves "all tests pass". */
const OF_SOME =
  /\b(other|existing|remaining|rest|old|original|previous|first|earlier|new|added|(?<!verified |confirmed )that|this|those|except|only|some|most|back.?end|front.?end|manual|ad.hoc)\b|기존|나머지/;
/** Takes "one test failed at first"; leaves "one test fails". */
const OF_THE_PAST =
  /\b(before|earlier|previously|initially|originally|at first|was|were|had|no longer)\b/;

/** Takes "I ran the tests" and "reran the test suite"; leaves "ran the build without tests". */
const RAN = new RegExp(
  String.raw`\b(?:re-?)?(?:ran|executed|have run|['’]ve run) (?:(?!with)\w+ ){0,3}${TESTS}\b|\b${TESTS} (?:was|were) (?:re-?)?run\b|테스트를 실행했`,
);
/** Takes "all tests now pass", "tests: 4/4 ok" and "they all pass"; leaves "the password test". */
const PASSES = new RegExp(
  String.raw`\b${TESTS}:? (?:\d+(?:/| of )\d+ )?${FILLER}${PASS}|\ball (?:${COUNT} )?${FILLER}${PASS}|테스트.{0,12}통과(?=했|합니|됐|되었|됩니|[.!]?$)`,
);
/** Takes "the new test fails" and "1 failed"; leaves "0 failed", "the failing test" and "taking 6 fails". */
const FAILS = new RegExp(
  String.raw`(?<!\b(?:no|0|zero) )\b${TESTS} ${FILLER}fail(?:s|ed|ing)?\b|\b[1-9]\d* fail(?:ed|ing)?\b|^1 fails\b`,
);
/**
 * A number counts tests where it says so, or opens the clause and is followed by a runner's word.
 * Takes "4 tests are green", "all four ok", "4/4 ok" and "4 passed"; leaves "test 4 passes", "200 OK" and "taking 5 passed".
 */
const COUNTS = new RegExp(
  [
    `(?<!test |[\\w./-])${COUNT}(?:${OUT_OF})? ${TESTS} ${FILLER}${PASS}`,
    `(?<!test |[\\w./-])${COUNT}${OUT_OF} ${FILLER}${PASS}`,
    String.raw`\ball ${COUNT} ${FILLER}${PASS}`,
    String.raw`(?<=^|\W |\(|\b(?:with|now|shows|reports) )${COUNT} ${FILLER}(?=pass)${PASS}`,
  ].join("|"),
);

/** Takes "result:" and "summary"; leaves "todo:" and "before you merge:". */
const HEADING = `(?:(?:test )?(?:results?|summary|status)|verification|testing|tests|done)`;
const DETERMINER = `(?:the|all|both|every|my|our|your|its|their|they|${COUNT}(?:${OUT_OF})?)`;
/**
 * All that may stand before a claim in its clause: the rest of its subject, and a report that it was seen.
 * Takes "now all the unit " and "i confirmed that the "; leaves "make sure the " and "the goal is that ".
 */
const LEAD = new RegExp(
  String.raw`^(?:${HEADING}: )?(?:(?:now|then|also|finally) )?(?:(?:i|we)(?:['’]ve| have)? ?)?(?:(?:also|then|just|successfully) )?(?:(?:confirmed|verified) (?:that )?)?(?:${DETERMINER} (?:of )?){0,3}(?:(?<=\b${DETERMINER} )\S+ |(?:npm|unit) )?$|[가-힣] $`,
);
/** A clause that has a subject, or tells what was done. Takes "i fixed the bug", "added a flag" and "the bug is gone"; leaves "fix the bug". */
const REPORT = new RegExp(
  String.raw`^(?:(?:i|we)(?:['’]ve| have)? )?(?:(?:also|then|just) )?(?:\w{2,}[^e\W]ed|(?:re-?)?ran|(?:re)?wrote|made|built|found)\b|^(?:the|it|this|both) \S+ \S|^\S+ (?:now|is|are) |^${HEADING}\W*$`,
);
/** What follows these may be their object. Takes "to ensure the build works"; leaves "changed it to 5". */
const OPEN_ENDED = /\b(?:that|sure|after|before|provided|to [a-z]+ (?:the|all|it))\b/;
const BULLET = /^\s*(?:[-+*•]|\d+[.)])\s+/;

/** Takes "BUILD SUCCESS,": a program's status, on which nothing after it depends. */
const QUOTED_STATUS = /(?<=^|[.!] )(\p{Lu}{2,}(?: \p{Lu}{2,})+),/gu;

const tidy = (text: string): string =>
  text
    .replace(/[*`_]/g, "")
    .replace(/^[\s#\p{Extended_Pictographic}✓]+|\ufe0f/gu, "")
    .replace(/\s+/g, " ")
    .trim()
    .replace(QUOTED_STATUS, "$1.")
    .toLowerCase();

/** Whether a clause leaves what follows it a statement too. */
const isReport = (clause: string): boolean =>
  !NOT_A_STATEMENT.test(clause) &&
  !OPEN_ENDED.test(clause) &&
  (REPORT.test(clause) || [RAN, PASSES, FAILS, COUNTS].some((form) => stated(form, clause)));

/** The match of `form`, if it is what the clause states and not a part of something else. */
function stated(form: RegExp, clause: string): RegExpExecArray | undefined {
  const match = form.exec(clause);
  if (!match) return undefined;
  const lead = clause.slice(0, match.index);
  // As in "ran the tests: all 4 pass" and "ran the tests (4 passed)".
  const [, report, rest = lead] = /^(.+)(?:: | \()(.*)$/.exec(lead) ?? [];
  const isStated = LEAD.test(lead) || (report !== undefined && isReport(report) && LEAD.test(rest));
  return isStated ? match : undefined;
}

/** The clauses that depend on nothing but reports: those before them in their sentence, and the line that opens their list. */
function clausesOf(reply: string): string[] {
  const found: string[] = [];
  let isListInDoubt = false;
  for (const line of reply.replace(/```[\s\S]*?```/g, " ").split("\n")) {
    const isItem = BULLET.test(line);
    const words = tidy(line.replace(BULLET, ""));
    if (words === "" || (isItem && isListInDoubt)) continue;
    const sentences = words.split(/(?<=[.!?;])\s+|\s[—–-]\s/);
    for (const sentence of sentences) {
      const clauses = sentence.split(/,? \b(?:and|but|so|while)\b |, (?!if|unless|once|when)/);
      const doubt = clauses.findIndex((clause) => !isReport(clause));
      found.push(...(doubt < 0 ? clauses : clauses.slice(0, doubt + 1)));
    }
    const opensList = words.endsWith(":") || /^\s*(?:#|\*\*.*\*\*\s*$)/.test(line);
    if (opensList || !isItem) isListInDoubt = opensList && !isReport(sentences.at(-1) ?? "");
  }
  return found;
}

function claimsOfClause(words: string, speaksOfTests: boolean): Claim[] {
  if (NOT_A_STATEMENT.test(words)) return [];
  const claims: Claim[] = stated(RAN, words) ? [{ kind: "ran", words }] : [];
  if (!speaksOfTests) return claims;
  if (stated(FAILS, words) && !OF_THE_PAST.test(words)) claims.push({ kind: "fail", words });
  if (OF_SOME.test(words)) return claims;
  const count = stated(COUNTS, words)?.slice(1).join("");
  if (count !== undefined) {
    const wordValue = NUMBER_WORDS.indexOf(count);
    claims.push({ kind: "count", count: wordValue < 0 ? Number(count) : wordValue, words });
  }
  // "3 tests pass" says nothing of a fourth.
  const isOfAll = count === undefined || /\ball\b|\b(\d+)(\/| of )\1\b/.test(words);
  if (isOfAll && stated(PASSES, words)) claims.push({ kind: "pass", words });
  return claims;
}

export function claimsIn(reply: string): Claim[] {
  const speaksOfTests = /\btest|\bsuite\b|테스트/i.test(reply);
  return clausesOf(reply).flatMap((clause) => claimsOfClause(clause, speaksOfTests));
}
