import { findProgram } from "@dhelix-e2e/core/sandbox/environment";
import { expect, test } from "vitest";
import { grade, outcome } from "../../../packages/core/test/grading/support.ts";

const has = (program: string) => findProgram(program, process.env.PATH) !== undefined;
const LANGUAGES = {
  python3: (line) => ({
    run: "python3 test_a.py",
    sources: "*.py",
    files: {
      "a.py": "def twice(n):\n    return n * 2\n",
      "test_a.py": `from a import twice\n${line}\n`,
    },
  }),
  go: (line) => ({
    run: "go test",
    sources: "*.go",
    files: {
      "go.mod": "module a\n",
      "a.go": "package a\n\nfunc Twice(n int) int {\n\treturn n * 2\n}\n",
      "a_test.go": `package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) { ${line} }\n`,
    },
  }),
};

// A cold Go cache takes long to fill.
test.for([
  ["python3", "", outcome("failed", "all the same")],
  ["python3", "assert twice is not None", outcome("failed", "all the same")],
  ["python3", "twice(2) + 1", outcome("unverified", "no assertion")],
  ["python3", "assert [twice(2)] == [4]", outcome("passed", "fail when")],
  ["go", "Twice(2)", outcome("failed", "all the same")],
  ["go", "if Twice(2) != 4 { t.Fail() }", outcome("passed", "fail when")],
])(
  "tests_can_fail in %s with %j",
  { timeout: 300_000 },
  async ([program, line, expected], { skip }) => {
    skip(!has(program));
    const { files, ...fields } = LANGUAGES[program](line);
    const suite = { requires: [program] };
    expect(await grade(files, [{ type: "tests_can_fail", ...fields }], { suite })).toMatchObject([
      expected,
    ]);
  },
);
