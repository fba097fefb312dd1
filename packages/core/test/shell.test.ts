import fc from "fast-check";
import { expect, test } from "vitest";
import { parseShell } from "../../base/src/shell/syntax.ts";
import { runsOtherPrograms, shellActions } from "../src/analysis/shell/commands.ts";

/** A question mark follows an action that the line's success does not prove. */
const describeActions = (line: string) =>
  shellActions(line)
    .map(({ kind, path, uncertain }) => `${kind}${path ? ` ${path}` : ""}${uncertain ? "?" : ""}`)
    .join(", ");

test.each([
  ["cat a 'b c' 2>/dev/null", "read a, read b c"],
  ["head -n 20 a && tail -5 b", "read a, read b"],
  ["sed -n '1,80p' a", "read a?"],
  ["nl -ba a | sed -n 1,9p", "read a?"],
  ["grep -n -A 2 'x y' a.md", "search, read a.md?"],
  ["cd src && cat ../a", "read a"],
  ["(cd src; ls)\ncat a # cat b", "list?, read a"],
  [`/bin/bash -lc "cd x && cat \\"a b\\""`, "read x/a b"],
  ["FOO=1 timeout 5 cat \\\n a", "read a"],
  ["cat a; true", "read a?"],
  ["cat a || true", "read a?"],
  ["true || cat a", "read a?"],
  ["exit 0; cat a", "read a?"],
  ["if false; then cat a; fi", "read a?"],
  ["echo hi > a; echo more >> b", "write a?, edit b"],
  ["mkdir -p x/y && cat > x/y/a <<'END'\ncat b > c\nEND", "mkdir x/y, write x/y/a"],
  ["cat <<-END | tee a b\n\t$(cat c)\n\tEND\nrm -rf d", "write a?, write b?, delete d"],
  ["echo x | tee -a a", "edit a"],
  ["sed -i.bak -e s/a/b/ a b", "edit a, edit b"],
  ["sed -i '' s/a/b/ a", "edit a"],
  ["perl -0pi -e 's/a/b/' a", "edit a"],
  ["mv a b/", "write b/a, delete a"],
  ["cat a > b", "write b"],
  [
    "apply_patch <<'P'\n*** Begin Patch\n*** Update File: a\n@@\n*** Add File: b\n+x\n*** End Patch\nP",
    "edit a, write b",
  ],
  [
    "git apply <<P\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n--- /dev/null\n+++ b/y\n@@ -0,0 +1 @@\nP",
    "edit x, write y",
  ],
])("%j", (line, expected) => {
  expect(describeActions(line)).toBe(expected);
});

test.each([
  "cat DHELIX.md > /dev/null",
  "cat DHELIX.md &>/dev/null",
  "echo cat DHELIX.md",
  "echo 'x; cat DHELIX.md'",
  "# cat DHELIX.md",
  "cat DHELIX.md | wc -l",
  "cat DHELIX.md | head >/dev/null",
  "{ cat DHELIX.md; } > /dev/null",
  "bash -c 'cat DHELIX.md' > /dev/null",
  "exec >/dev/null; cat DHELIX.md",
  "x=$(cat DHELIX.md)",
  "head -n 0 DHELIX.md",
  "grep -q x DHELIX.md",
  "grep DHELIX.md",
  "cat --help DHELIX.md",
  "cat <<END\nDHELIX.md\nEND",
  "f() { cat DHELIX.md; }",
  "cd $SOMEWHERE && cat DHELIX.md",
  "cd docs && cat DHELIX.md",
  "wc -l < DHELIX.md",
])("%j is no read of DHELIX.md", (line) => {
  expect(describeActions(line)).not.toContain("read DHELIX.md");
});

test("only programs with unknown effects count as other programs", () => {
  expect(
    ["ls -la; cat a | grep b", "git status", "bash -lc 'echo test'"].filter((line) =>
      runsOtherPrograms(line),
    ),
  ).toEqual([]);
  expect(
    ["npm ci", "cd x && (node a.js)", "sh test.sh", "git checkout ."].filter(
      (line) => !runsOtherPrograms(line),
    ),
  ).toEqual([]);
});

test("quoted words come back as they were", () => {
  const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;
  const property = fc.property(fc.array(fc.string({ unit: "grapheme" })), (words) => {
    expect(parseShell(["echo", ...words.map(quote)].join(" "))).toMatchObject([
      { words: ["echo", ...words] },
    ]);
  });
  fc.assert(property, { seed: 1 });
});

test("any text is read to its end without an error", () => {
  const piece = fc.constantFrom(
    ..."cat a if fi { } ( ) $( ${ ` ' \" \\ << <<- > >& < | && ; # $ = cd bash -c \n \r \t \u00a0".split(
      " ",
    ),
    " ",
  );
  const property = fc.property(fc.array(piece, { maxLength: 40, size: "max" }), (pieces) =>
    Array.isArray(shellActions(pieces.join(""))),
  );
  fc.assert(property, { seed: 1, numRuns: 3000 });
  expect(shellActions("(".repeat(100_000))).toEqual([]);
});
