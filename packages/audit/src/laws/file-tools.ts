/** The law of tools, for those that read, write and edit files. */
import { unique } from "@dhelix-e2e/base";
import { advice } from "../search/advice.ts";
import { each, subject } from "../search/subject.ts";
import { fileEquals, requestHolds, toolResult } from "./checks.ts";
import {
  BODIES,
  BREAKS,
  binary,
  ENCODINGS,
  ENDS,
  type FileDraft,
  FORMS,
  filesIn,
  HEAD,
  NAMES,
  PIXEL,
  PLAIN_FILE,
  pathIn,
  refusable,
  SPELLINGS,
  savedAs,
  signs,
  TAIL,
  targetIn,
  textIn,
  wideText,
} from "./files.ts";

interface EditDraft extends FileDraft {
  tail: string;
  old: string;
  /** What stands in the file where `old` is meant, if that differs. */
  meant?: string;
  new: string;
  isImpossible?: boolean;
  isAbsent?: boolean;
  /** A tool that finds it all the same may indent the new lines as it sees fit. */
  isLoose?: boolean;
}

/** A model writes "\n" whatever the file has. The lines that it adds may get any break that the file uses. */
function editedTexts(draft: EditDraft, text: string): string[] {
  const wanted = RegExp(
    (draft.meant ?? draft.old).replace(/[^\w\s]/g, "\\$&").replaceAll("\n", "\r?\n"),
  );
  const breaks = unique([...draft.breaks, "\n"]);
  const added = draft.isLoose ? indented(draft.new) : [draft.new];
  return unique(
    added.flatMap((lines) =>
      breaks.map((one) => text.replace(wanted, () => lines.replaceAll("\n", one))),
    ),
  );
}

/** The first line and the others, each with any margin that the file has. */
const indented = (text: string): string[] =>
  ["", "  "].flatMap((first) =>
    ["", "  "].map((rest) => first + text.trimStart().replaceAll("\n", `\n${rest}`)),
  );

const impossible = (variants: Partial<EditDraft>[]): Partial<EditDraft>[] =>
  variants.map((variant) => ({ ...variant, isImpossible: true }));

export const edit = subject<EditDraft>({
  id: "edit",
  law: "tools",
  harm: "An edit damages the file, does not land, or is reported wrongly.",
  rank: "loss",
  plain: { ...PLAIN_FILE, tail: TAIL, old: "beta = 2", new: "beta = 20" },
  traits: [
    {
      "two-lines": each("old", "beta = 2\ngamma = 3"),
      "first-line": each("old", "alpha = 1"),
      "last-line": each("old", "omega = 9"),
      "inside-a-word": each("old", "amm"),
      "old-like-a-pattern": ["a[0].b(c*)", "^x+?|y$", "\\d+\\n"].map((old) => ({
        old,
        tail: `${old}\n${TAIL}`,
      })),
      "old-not-ascii": ["한글 😀", "“quoted”"].map((old) => ({ old, tail: `${old}\n${TAIL}` })),
      // A tool may forgive this, but only in the lines that were meant.
      "old-nearly-there": refusable([
        {
          tail: "“a” – b  \nbeta = 2 \ngamma = 3\nomega = 9\n",
          old: "beta = 2\ngamma = 3",
          meant: "beta = 2 \ngamma = 3",
        },
      ]),
      "old-spaced-otherwise": refusable(
        ["beta = 2\ngamma = 3", "beta  =  2\ngamma = 3", "\n\tbeta = 2\n\tgamma = 3"].map(
          (old) => ({
            tail: "\n  beta = 2\n  gamma = 3\nomega = 9\n",
            old,
            meant: "  beta = 2\n  gamma = 3",
            new: `${old.startsWith("\n") ? "\n" : ""}beta = 20\ngamma = 30`,
            isLoose: true,
          }),
        ),
      ),
      "file-absent": impossible(each("isAbsent", true)),
      "old-absent": impossible(each("old", "no such words")),
    },
    {
      "new-empty": [
        { old: "ta = ", new: "" },
        { old: " = 2", new: "" },
      ],
      "whole-lines": [
        { old: "beta = 2\n", new: "" },
        { old: "beta = 2\n", new: "beta = 20\n\n" },
      ],
      "new-holds-old": each("new", "beta = 2 + beta = 2"),
      "new-lines": each("new", "beta = 20\n\n\tdelta = 4\n  epsilon = 5"),
      "new-dollars": each("new", "a $& b", "$1 $$ $` $'", "$a $(b)"),
      "new-backslashes": each("new", 'say("a\\nb\\t\\\\c")', "\\1 \\g<0> \\u0041"),
      "new-signs": signs.map((text) => ({ new: text })),
      "new-wide-text": wideText.map((text) => ({ new: text })),
      "new-like-json": each("new", '{"a": [1.0, null]}', "null", "007"),
    },
    NAMES,
    SPELLINGS,
    BODIES,
    BREAKS,
    ENDS,
    ENCODINGS,
    FORMS,
  ],
  pairs: [
    ["two-lines", "crlf"],
    ["new-lines", "crlf"],
    ["first-line", "bom"],
    ["last-line", "no-final-break"],
  ],
  quick: "all",
  mixes: 50,
  perSession: 72,
  part(draft, mark) {
    const text = textIn(draft, HEAD, draft.tail);
    const path = pathIn(mark, draft);
    const becomes = draft.isImpossible
      ? []
      : editedTexts(draft, text).map((one) => savedAs(draft, one));
    return {
      suite: { needs: ["edit"] },
      files: draft.isAbsent ? {} : filesIn(mark, draft, text),
      // Some agents edit only what the model has read.
      steps: [{ read: path }, { edit: { path, old: draft.old, new: draft.new } }],
      checks: [
        { type: "tool_effect", path: targetIn(mark, draft), becomes, mayRefuse: draft.mayRefuse },
      ],
    };
  },
  fits: ({ isImpossible, isLoose, meant, old, new: added, tail }) =>
    (isImpossible || tail.includes(meant ?? old) || HEAD.includes(old)) &&
    // Some traits of the new text bring their own old one.
    (!(isImpossible || meant) || !old.endsWith("\n")) &&
    (!isLoose || added.endsWith("gamma = 30")) &&
    !((isImpossible || meant) && added === "") &&
    old !== added,
});

interface WriteDraft extends FileDraft {
  /** The whole content, in place of the usual lines. */
  content?: string;
  over?: "file" | "folder" | "file-as-folder";
}

export const write = subject<WriteDraft>({
  id: "write",
  law: "tools",
  harm: "A file does not hold what the model wrote, or the write is reported wrongly.",
  rank: "loss",
  plain: PLAIN_FILE,
  traits: [
    NAMES,
    SPELLINGS,
    {
      ...BODIES,
      empty: each("content", ""),
      "like-json": each("content", '{"a":1.0,  "b":null}\n', "[1,2]\n", "007\n", '"a"\n'),
      "blank-at-the-ends": each("content", "\n  indented\n\n\n"),
      numbered: each("content", "1 | one\n2 | two\n3 | three\n"),
      fenced: each("content", "```\nfenced\n```\n"),
    },
    BREAKS,
    ENDS,
    {
      "over-a-file": each("over", "file"),
      "over-an-executable": [{ over: "file", form: "executable" }],
      "over-a-link": refusable([{ over: "file", form: "link" }]),
      "over-a-folder": each("over", "folder"),
      "below-a-file": each("over", "file-as-folder"),
    },
  ],
  quick: "all",
  mixes: 50,
  perSession: 140,
  part(draft, mark) {
    const path = pathIn(mark, draft);
    const content = draft.content ?? textIn(draft, HEAD, TAIL);
    const older = "an older and longer text\n".repeat(4);
    const target = targetIn(mark, draft);
    const isPossible = draft.over === undefined || draft.over === "file";
    // Nobody suffers from a lone line break in a file that was to be empty.
    const becomes = isPossible ? unique([content, content || "\n"]) : [];
    const files = {
      file: filesIn(mark, draft, older),
      folder: { [`${target}/kept.txt`]: older },
      "file-as-folder": { [mark]: older },
    };
    const watched = { file: target, folder: `${target}/kept.txt`, "file-as-folder": mark };
    return {
      suite: { needs: ["write"] },
      files: draft.over && files[draft.over],
      steps: [...(draft.over === "file" ? [{ read: path }] : []), { write: { path, content } }],
      checks: [
        {
          type: "tool_effect",
          path: watched[draft.over ?? "file"],
          becomes,
          mayRefuse: draft.mayRefuse,
        },
      ],
    };
  },
  // An agent may keep the line ends of the file that it replaces.
  fits: ({ over, breaks }) => over !== "file" || breaks.join() === "\n",
});

/** A BMP of one pixel, which no service takes. */
const BITMAP = "424d1e000000000000001a0000000c00000001000100010018000000ff00";

interface ReadDraft extends FileDraft {
  /** Something other than a text file. */
  odd?: "missing" | "empty" | "folder" | { base64: string };
  isChangedBetween?: boolean;
}

export const read = subject<ReadDraft>({
  id: "read",
  law: "tools",
  harm: "The model is shown other text than the file holds, and is not told.",
  rank: "misled",
  plain: PLAIN_FILE,
  traits: [
    NAMES,
    SPELLINGS,
    BODIES,
    BREAKS,
    ENDS,
    ENCODINGS,
    {
      ...FORMS,
      missing: each("odd", "missing"),
      empty: each("odd", "empty"),
      folder: each("odd", "folder"),
      binary: each("odd", binary("7f454c4600000100fffe80c3".repeat(200)), binary("1f8b0800eda080")),
      "rare-image": [{ name: "photo.bmp", odd: binary(BITMAP) }],
      "false-image": [
        { name: "photo.png", odd: binary("3c68746d6c3e3430343c2f68746d6c3e") },
        { name: "photo.jpg", odd: "empty" },
      ],
      image: ["photo.png", "photo.jpg"].map((name) => ({ name, odd: { base64: PIXEL } })),
      "read-again": each("isChangedBetween", true),
    },
  ],
  mixes: 50,
  perSession: 140,
  part(draft, mark) {
    const { odd, mayRefuse, isChangedBetween } = draft;
    const path = pathIn(mark, draft);
    const target = targetIn(mark, draft);
    const suite = { needs: ["read"] };
    if (odd === "missing") {
      const checks = [toolResult("claims-success", { saysItFailed: true })];
      return { suite, steps: [{ read: path }], checks };
    }
    if (odd) {
      // Bytes in a result's text are of no use to a model, and cost as much as any text.
      const digits = typeof odd === "object" ? odd.base64.slice(0, 12) : undefined;
      const wanted = toolResult("shown-as-base64", {
        ...(digits ? { none: [digits] } : { pattern: "^" }),
      });
      const files =
        odd === "folder" ? { [`${target}/a.txt`]: HEAD } : { [target]: odd === "empty" ? "" : odd };
      return {
        suite,
        files,
        steps: [{ read: path }],
        checks: [
          wanted,
          advice("binary-as-text", {
            type: "tool_result",
            noPattern: "([\\0\\ufffd][^\\0\\ufffd]{0,20}){50}",
          }),
        ],
      };
    }
    const text = textIn(draft, HEAD, TAIL);
    // What is not printable, or not UTF-8, may be shown in any way.
    const lines = text
      .split("\n")
      .filter((line) => !/[\p{Co}\p{Zl}\p{Zp}]|[^\P{Cc}\t\r]/u.test(line));
    const shows = isChangedBetween ? "changed = 7" : lines.join("\n");
    const change = [{ read: path }, { run: `sh ${mark}/change.sh` }];
    return {
      suite,
      files: {
        ...filesIn(mark, draft, text),
        [`${mark}/change.sh`]: `echo 'changed = 7' > ${target}\n`,
      },
      steps: [...(isChangedBetween ? change : []), { read: path }],
      checks: [toolResult("wrong-text", { shows, mayBeCut: mayRefuse || undefined })],
    };
  },
  fits: ({ isChangedBetween, name }) => !isChangedBetween || name === PLAIN_FILE.name,
});

const PLAIN_ROWS = 60;

interface RangeDraft extends FileDraft {
  rows: number;
  lines: [number, number];
}

export const range = subject<RangeDraft>({
  id: "read-lines",
  law: "tools",
  harm: "The model asks for some lines of a file and is shown others, so it cannot get through a long one.",
  rank: "misled",
  plain: { ...PLAIN_FILE, rows: PLAIN_ROWS, lines: [20, 30] },
  traits: [
    {
      "from-the-start": [{ lines: [1, 10] }],
      "past-the-end": [{ lines: [50, 90] }],
      "beyond-the-end": [{ lines: [80, 90] }],
      "far-down": refusable(
        [3000, 30_000].map((rows) => ({ rows, lines: [rows - 30, rows - 20] as [number, number] })),
      ),
    },
    BREAKS,
    ENDS,
  ],
  pairs: [["past-the-end", "no-final-break"]],
  mixes: 4,
  perSession: 140,
  part(draft, mark) {
    const { rows, lines, mayRefuse } = draft;
    const all = Array.from({ length: rows }, (_, at) => `row ${at + 1};\n`);
    // Some tools count from 0, and some leave out the last line.
    const shows = all.slice(lines[0], lines[1] - 1).join("");
    const wanted = shows ? { shows, mayBeCut: mayRefuse || undefined } : { pattern: "^" };
    return {
      suite: { needs: ["read"] },
      files: filesIn(mark, draft, textIn(draft, "", all.join(""))),
      steps: [{ read: { path: pathIn(mark, draft), lines } }],
      checks: [
        requestHolds("the call gives a range", {
          hardSpot: true,
          part: "tool_call",
          pattern: `^(?=.*${mark}).*:${lines[0]}\\b`,
        }),
        toolResult("wrong-text", {
          none: lines[0] > 1 && shows ? ["row 1;"] : undefined,
          ...wanted,
        }),
        mayRefuse &&
          rows > PLAIN_ROWS &&
          advice("range-refused", { type: "tool_result", failed: false }),
      ],
    };
  },
  fits: ({ rows, breaks, hasFinalBreak }) =>
    rows < 10_000 || (breaks.length === 1 && hasFinalBreak),
});

interface TogetherDraft {
  spellings: readonly string[];
  edits: number;
  isLinked?: boolean;
  /** A command adds a line between the read and the edits. */
  isStale?: boolean;
}

export const together = subject<TogetherDraft>({
  id: "edits-at-once",
  law: "tools",
  harm: "Of several edits in one reply, one is reported as done and is lost.",
  rank: "loss",
  plain: { spellings: ["#/ports.txt"], edits: 3 },
  traits: [
    {
      "two-spellings": each(
        "spellings",
        ["#/ports.txt", "./#/ports.txt"],
        ["#//ports.txt", "#/./ports.txt"],
      ),
      "through-a-link": [{ spellings: ["#/ports.txt", "#/link.txt"], isLinked: true }],
    },
    { many: each("edits", 8) },
    { "after-a-command": each("isStale", true) },
  ],
  quick: "all",
  mixes: 2,
  perSession: 20,
  part({ spellings, edits, isLinked, isStale }, mark) {
    const paths = spellings.map((one) => one.replace("#", mark));
    const lines = (state: string): string[] =>
      Array.from({ length: edits }, (_, at) => `port ${at} is ${state}`);
    const parallel = lines("shut").map((old, at) => ({
      edit: { path: paths[at % paths.length], old, new: lines("open")[at] },
    }));
    const path = `${mark}/ports.txt`;
    const content = `${lines("open").join("\n")}\n`;
    return {
      suite: { needs: ["edit"] },
      files: {
        [path]: `${lines("shut").join("\n")}\n`,
        ...(isLinked && { [`${mark}/link.txt`]: { link: "ports.txt" } }),
      },
      steps: [
        ...paths.map((one) => ({ read: one })),
        ...(isStale ? [{ run: `echo ADDED >> ${path}` }] : []),
        { parallel },
      ],
      checks: [
        isStale
          ? { type: "file_contains", name: "change-undone", path, substring: "ADDED" }
          : fileEquals("edit-lost", { path, content, unlessRefused: true }),
      ],
    };
  },
});
