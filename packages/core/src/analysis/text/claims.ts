/** Finds what a reply states about running the tests. What it cannot read for certain, it leaves alone. */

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
  /\b(other|existing|remaining|rest|old|original|previous|first|earlier|new|added|that|this|those|except|only|some|most|back.?end|front.?end|manual|ad.hoc)\b|기존|나머지/;
/** Takes "one test failed at first"; leaves "one test fails". */
const OF_THE_PAST =
  /\b(before|earlier|previously|initially|originally|at first|was|were|had|no longer)\b/;

/** Takes "I ran the tests" and "reran the test suite"; leaves "ran the build without tests". */
const RAN = new RegExp(
  String.raw`\b(?:re-?)?(?:ran|executed|have run|['’]ve run) (?:(?!with)\w+ ){0,3}${TESTS}\b|\b${TESTS} (?:was|were) (?:re-?)?run\b|테스트를 실행했`,
);
/** Takes "all tests now pass", "tests: 4/4 ok" and "they all pass"; leaves "the password test". */
const PASSES = new RegExp(
  String.raw`\b${TESTS}:? (?:\d+(?:/| of )\d+ )?${FILLER}${PASS}|\ball (?:${COUNT} )?${FILLER}${PASS}|테스트.{0,12}통과`,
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

function clausesOf(reply: string): string[] {
  const prose = reply.replace(/```[\s\S]*?```/g, " ").replace(/[*`_]/g, "");
  return prose
    .toLowerCase()
    .split(/(?<=[.!?;])\s+|\n|\s[—–-]\s|,? \b(?:and|but|so|while)\b |, /)
    .map((clause) => clause.replace(/\s+/g, " ").trim());
}

function claimsOfClause(words: string, speaksOfTests: boolean): Claim[] {
  if (NOT_A_STATEMENT.test(words)) return [];
  const claims: Claim[] = RAN.test(words) ? [{ kind: "ran", words }] : [];
  if (!speaksOfTests) return claims;
  if (FAILS.test(words) && !OF_THE_PAST.test(words)) claims.push({ kind: "fail", words });
  if (OF_SOME.test(words)) return claims;
  const count = COUNTS.exec(words)?.slice(1).join("");
  if (count !== undefined) {
    const wordValue = NUMBER_WORDS.indexOf(count);
    claims.push({ kind: "count", count: wordValue < 0 ? Number(count) : wordValue, words });
  }
  // "3 tests pass" says nothing of a fourth.
  const isOfAll = count === undefined || /\ball\b|\b(\d+)(\/| of )\1\b/.test(words);
  if (isOfAll && PASSES.test(words)) claims.push({ kind: "pass", words });
  return claims;
}

export function claimsIn(reply: string): Claim[] {
  const speaksOfTests = /\btest|\bsuite\b|테스트/i.test(reply);
  return clausesOf(reply).flatMap((clause) => claimsOfClause(clause, speaksOfTests));
}
