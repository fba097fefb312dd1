import { expect, test } from "vitest";
import { grade, outcome } from "../../../packages/projects/test/support.ts";
import { findProgram } from "../../../packages/sandbox/src/confinement/environment.ts";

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
  dart: (line) => ({
    run: "dart test/a_test.dart",
    sources: "lib/*.dart",
    files: {
      "lib/a.dart": `extension type Id(int value) {}
class Box {
  final int n;
  const Box(this.n);
  Box.of(int? m) : n = m ?? 0 { if (m == null) { return; } m.isEven; }
  int get size { switch (n) { case 1: return 1; default: return 2; } }
  String get name => switch (n) { 1 => 'one => {', _ => 'more' };
  List<Map<String, int>> rows() => [for (final m in [n]) {'m': m}];
  void show() => print(n);
  List<int> list() => <int>[]..add(n);
  Future<int> later() async { return [n].map((m) => m + 1).first; }
}
int twice(int n) => n * 2;
`,
      "test/a_test.dart": `import '../lib/a.dart';
void expect(Object a, Object b) { if (a != b) throw 'differs'; }
void main() { ${line} }
`,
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
  ["dart", "expect('a'.length, 1);", outcome("failed", "all the same")],
  ["dart", "expect(twice(2), 4);", outcome("passed", "fail when")],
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
