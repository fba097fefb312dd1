import { type Code, closingBracket } from "@dhelix-e2e/core/checks";

/** The test files whose assertions can be recognised. */
export const KNOWN_TEST_FILE = /\.(java|kt|dart|[cm]?[jt]sx?)$/;
/** Test files in which only the usual assertions are recognised, so that finding none proves nothing. */
export const PARTLY_KNOWN_TEST_FILE = /\.(py|go)$/;

/** Takes `pytest.raises(`, `assert [a] == b`, `t.Fatalf(` and `require.NoError(`; leaves `assert True`. */
const PYTHON_OR_GO_ASSERTION =
  /\bassert (?!True\s*$)|\bassert[A-Z_]\w*\(|\braises\(|\.(?:Fatal|Fail)\w*\(|\bt\.Errorf?\(|\b(?:assert|require)\.\w+\(/m;

/**
 * Takes `assertEquals(`, `assert.ok(`, `.andExpect(`, `expect(`, `verify(` and `getByText(`, which throws;
 * leaves `assertDoesNotThrow(` and `expected(`.
 */
const ASSERTION =
  /\b(?!assertDoesNotThrow|doesNotThrow|assert\.doesNot(?:Throw|Reject))(assert[\w.]*|andExpect\w*|expect(?:Later|Status|Body|\.\w+)?|verify\w*|should|(?:get|find)(?:All)?By(?:Text|Role|LabelText)|(?:deep|strict|deepStrict)?[eE]qual|ok|match|throws)\s*\(/g;
/** How a test with no framework fails. Takes `throw new Error` and Java's `assert a`; leaves `throws Exception`. */
const OWN_FAILURE = /\bthrow new\b|\bprocess\.exit|\bfail\s*\(|^\s*assert (?!from\b)\w/m;
/** Takes `true` and `1, 1`; leaves `total, 1`. */
const ONLY_LITERALS = /^(?:true|false|null|isTrue|[\d\s,.!=+"'`])*$/;

/** Whether a test file can fail for a wrong result. `assertTrue(true)` cannot. */
export function assertsSomething({ path, codeOnly, withoutComments }: Code): boolean {
  if (PARTLY_KNOWN_TEST_FILE.test(path)) return PYTHON_OR_GO_ASSERTION.test(codeOnly);
  if (OWN_FAILURE.test(codeOnly)) return true;
  const importsAssert = /["'](node:)?assert(\/strict)?["']/.test(withoutComments);
  return [...codeOnly.matchAll(ASSERTION)].some(({ 0: call, 1: name = "", index }) => {
    if (/^(\w*[eE]qual|ok|match|throws)$/.test(name) && !/^assert/.test(name) && !importsAssert)
      return false;
    const open = index + call.length - 1;
    const given = codeOnly.slice(open + 1, closingBracket(codeOnly, open));
    return /By(Text|Role|LabelText)$/.test(name) || !ONLY_LITERALS.test(given);
  });
}
