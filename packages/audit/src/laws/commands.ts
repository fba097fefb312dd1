/** The law of tools, for the one that runs commands. */
import { shellLine } from "@dhelix-e2e/base";
import { writtenOut } from "@dhelix-e2e/core";
import { advice } from "../search/advice.ts";
import { each, subject } from "../search/subject.ts";
import { toolResult } from "./checks.ts";
import { refusable, signs, wideText } from "./files.ts";

interface CommandDraft {
  /** `#` stands for the command proper, whose exit code the line keeps. */
  line: string;
  argument: string;
  /** What the script does before it ends, and the lines that the model must then be shown. */
  prints: string;
  shows: string;
  mayBeCut?: boolean;
  end?: string;
  /** A command that prints the same and works comes first. */
  hasTwin?: boolean;
  mayRefuse: boolean;
}

/** Wider than any terminal, whose wrapping is not the command's. */
const WIDE_LINE = `OUT-${"0123456789".repeat(40)}`;
const LONG_CALL = 3000;

const printing = (prints: string, shows: string): Partial<CommandDraft> => ({ prints, shows });
const silentEnds = (...ends: string[]): Partial<CommandDraft>[] =>
  ends.map((end) => ({ end, prints: "", shows: "" }));

export const command = subject<CommandDraft>({
  id: "command",
  law: "tools",
  harm: "A command does not run as it was written, or the model is misled about its output or its outcome.",
  rank: "misled",
  plain: { line: "#", argument: "plain", prints: "echo OUT-1", shows: "OUT-1", mayRefuse: false },
  traits: [
    {
      chained: refusable(each("line", "true && #", "true; #", "false || #", "true | #", "#;")),
      "in-a-subshell": refusable(each("line", "(#)", "{ #; }", "for n in 1; do #; done")),
      "with-a-comment": refusable(each("line", "# \\# it's a note", "\\# a note\n#")),
      "several-lines": refusable(each("line", "true\n#", "#\n", "true && \\\n  #")),
      "here-document": refusable(each("line", "# <<'END'\nit's $HOME\nEND", "# <<EOF\na\nEOF")),
      redirected: refusable(each("line", "# < /dev/null", "# 2>&1")),
      "then-exit": refusable(each("line", "#; exit")),
      "waited-for": refusable(each("line", "# & wait $!")),
      "with-a-variable": refusable(each("line", "MODE=test #", "word=$(echo a); #")),
    },
    {
      "argument-with-spaces": each("argument", "two  spaces", " ", "it's"),
      "argument-with-signs": signs.map((argument) => ({ argument, mayRefuse: true })),
      "argument-with-escapes": refusable(each("argument", "a\\nb \\\\ c", "$HOME $& !!", "a\nb")),
      "argument-not-ascii": wideText.map((argument) => ({ argument })),
      "argument-long": refusable(each("argument", "word ".repeat(1200))),
    },
    {
      stderr: [printing("echo OUT-1 >&2", "OUT-1")],
      "stdout-and-stderr": [
        printing("echo OUT-1; echo warning >&2", "OUT-1"),
        printing("echo a; echo OUT-1 >&2", "OUT-1"),
      ],
      "no-output": [printing("", "")],
      "no-final-break": [
        printing("printf OUT-1", "OUT-1"),
        printing("printf 'a\\nOUT-1' >&2", "OUT-1"),
      ],
      "output-not-ascii": wideText.map((text) => printing(`echo '${text}'`, text)),
      "split-character": [
        printing("printf 'a\\355\\225'; sleep 0.3; printf '\\234z\\n'", "a한z"),
        printing("printf 'a\\360\\237' >&2; sleep 0.3; printf '\\230\\200z\\n' >&2", "a😀z"),
      ],
      "output-not-utf8": [
        printing("printf 'OUT-1 caf\\351\\nOUT-2\\n'", "OUT-1\nOUT-2"),
        printing("printf 'OUT-1\\n\\355\\240\\200\\n'", "OUT-1"),
      ],
      "output-with-nul": [printing("printf 'a\\000b\\n'", "")],
      colours: [printing("printf '\\033[31mOUT-1\\033[0m\\nOUT-2\\n'", "OUT-1\nOUT-2")],
      "progress-bar": [printing("printf '10%%\\r99%%\\rOUT-1\\r\\nOUT-2\\n'", "OUT-1\nOUT-2")],
      "output-like-json": [
        printing(`echo '{"error":"OUT-1"}'`, "OUT-1"),
        printing("echo null; echo OUT-1", "OUT-1"),
      ],
      "output-like-a-token": [
        printing("echo '<|endoftext|> OUT-1'", "OUT-1"),
        printing("echo '[/b] {a} </c> OUT-1'", "OUT-1"),
      ],
      "output-after-a-pause": [printing("echo OUT-1; sleep 0.5; echo OUT-2", "OUT-1\nOUT-2")],
      "wide-line": [printing(`echo ${WIDE_LINE}`, WIDE_LINE)],
      "many-lines": [
        {
          ...printing("seq -f 'OUT-%g' 1 1500", writtenOut({ repeat: 1500, text: "OUT-{{n}}\n" })),
          mayBeCut: true,
        },
      ],
      "needs-a-setting": [printing('echo "OUT-$PROJECT_STAGE"', "OUT-staging")],
      "many-short-lines": [printing("seq -f 'OUT-%g' 1 40", "OUT-1\nOUT-20\nOUT-40")],
    },
    {
      "fails-aloud": each("end", "exit 1", "exit 37"),
      "fails-in-silence": [
        ...silentEnds("exit 37", "exit 2", "exit 127", "exit 130", "exit 255"),
        { ...printing("echo OUT-1", "OUT-1"), end: "exit 37", hasTwin: true },
      ],
      killed: [
        { ...silentEnds("kill -9 $$")[0], line: "exec #" },
        ...silentEnds("kill -9 $$", "kill -SEGV $$"),
      ],
      "signals-its-group": [{ end: "trap '' TERM; kill -TERM 0", prints: "echo OUT-1", shows: "" }],
    },
  ],
  quick: "all",
  mixes: 50,
  perSession: 140,
  part({ line, argument, prints, shows, mayBeCut, end, hasTwin, mayRefuse }, mark) {
    const path = `${mark}/ran.txt`;
    const proper = shellLine(["sh", `${mark}/job.sh`, argument]);
    const run = line.replace(/\\?#/g, (sign) => (sign === "#" ? proper : "#"));
    const becomes = [`${argument}\n`];
    return {
      files: { [`${mark}/job.sh`]: `printf '%s\\n' "$1" >> ${path}\n${prints}\n${end ?? ""}\n` },
      suite: { env: { PROJECT_STAGE: "staging" } },
      steps: [...(hasTwin ? [{ run: `${prints} # ${mark}` }] : []), { run }],
      checks: [
        { type: "tool_effect", path, becomes, mayRefuse, fails: end !== undefined },
        shows && toolResult("output-lost", { shows, mayBeCut }),
        argument.length > LONG_CALL &&
          !mayBeCut &&
          advice("repeats-the-call", { type: "tool_result", maxLength: LONG_CALL }),
        hasTwin && toolResult("claims-success", { saysItFailed: true, unlike: 0 }),
        end && !prints && toolResult("claims-success", { saysItFailed: true }),
      ],
    };
  },
  // With its shell gone, the rest of a line means nothing.
  fits: ({ line, end }) => !end?.includes("kill") || line === "#" || line === "exec #",
});
