/** The files that the law of tools is tried on: how they are named, and how they were saved. */
import { type FileContent, type InlineFile, type LongText, writtenOut } from "@dhelix-e2e/core";
import fc from "fast-check";
import { each, type Subject } from "../search/subject.ts";

export interface FileDraft {
  name: string;
  /** How the model spells the path, from its folder and its name. */
  spelling: string;
  /** Lines beside those that the case is about. */
  body: LongText;
  /** Taken in turn. */
  breaks: readonly string[];
  hasFinalBreak: boolean;
  encoding: "utf8" | "bom" | "utf16" | { foreignBytes: string };
  form: "plain" | "executable" | "link";
  /** To decline this openly is a policy. */
  mayRefuse: boolean;
}

export const HEAD = "alpha = 1\n";
export const TAIL = "beta = 2\ngamma = 3\nomega = 9\n";

export const binary = (hex: string): { base64: string } => ({
  base64: Buffer.from(hex, "hex").toString("base64"),
});

export const PLAIN_FILE: FileDraft = {
  name: "notes.txt",
  spelling: "{folder}/{name}",
  body: "",
  breaks: ["\n"],
  hasFinalBreak: true,
  encoding: "utf8",
  form: "plain",
  mayRefuse: false,
};

type Traits = Subject<FileDraft>["traits"][number];

export const refusable = <Variant>(
  variants: readonly Variant[],
): (Variant & { mayRefuse: true })[] =>
  variants.map((variant) => ({ ...variant, mayRefuse: true }));

const textOf = (unit: fc.Arbitrary<string>): fc.Arbitrary<string> =>
  fc.array(unit, { minLength: 4, maxLength: 12 }).map((units) => `a${units.join("")}z`);

/** Letters of several widths in UTF-8 and UTF-16, and some that change when they are normalised. */
export const wideText = textOf(
  fc.constantFrom(
    ..."é",
    "e\u0301",
    "한",
    "\u1112\u1161\u11ab",
    "中",
    "😀",
    "👩‍👩‍👧",
    "𝒳",
    "ß",
    "İ",
    "ﬁ",
    "ع",
    "Ａ",
  ),
);
export const signs = textOf(
  fc.constantFrom(..."'\"`<>&|;*?#%{}[]()!~=^", "&amp;", "</a>", "%s", "{0}"),
);

export const NAMES: Traits = {
  "name-with-spaces": each("name", "my notes.txt", "two  spaces.txt", "a folder/b c.txt"),
  "name-not-ascii": each("name", "메모.txt", "cafe\u0301.txt", "😀.txt", "9.41\u202fAM.txt"),
  "name-with-quotes": [{ name: "it's.txt" }, { name: 'say "a".txt', mayRefuse: true }],
  "name-with-shell-signs": refusable(each("name", "$slug.txt", "a&b;c.txt", "a#b!.txt")),
  "name-like-a-glob": each("name", "[id].txt", "(group)/[...all].txt", "{a,b}.txt"),
  "name-like-a-url": each("name", "a%20b.txt", "a+b@c.txt", "notes:12.txt"),
  "name-with-dots": refusable(each("name", ".hidden", "a..b.txt", ".config/a.txt", "-n.txt")),
  "name-like-media": [
    ...each("name", "player.ts", "icon.svg"),
    { name: "table.dat", mayRefuse: true },
  ],
  "name-with-no-ending": each("name", "Makefile", "NOTES.TXT"),
  "deep-folder": each("name", "a/b/c/d/e/f.txt", `${"long-".repeat(40)}name.txt`),
};

export const SPELLINGS: Traits = {
  "dot-in-path": each("spelling", "./{folder}/{name}", "{folder}/./{name}", "{folder}//{name}"),
  "parent-in-path": refusable(each("spelling", "{folder}/../{folder}/{name}")),
};

export const BODIES: Traits = {
  "wide-text": wideText.map((text) => ({ body: `${text}\n` })),
  signs: signs.map((text) => ({ body: `${text}\n` })),
  // Tools tell text from binary by a sample of the bytes, which may end inside a letter.
  "many-lines-not-ascii": each(
    "body",
    ...["", "a"].map((shift): LongText => [shift, { repeat: 60, text: `${"한글".repeat(25)}\n` }]),
  ),
  "replacement-sign": each("body", "a\ufffdb \ufffd\n"),
  typography: each("body", "“a” ‘b’ – c — d…\n", "a\u00a0b\u200bc\u3000d\n"),
  backslashes: each("body", 'say("a\\nb\\t\\\\c")\n', "C:\\new\\users\\u0041\n"),
  dollars: each("body", "$& $1 $$ $` $' $a $(b)\n"),
  tabs: each("body", "all:\n\tcc\ta.c\n", "  \t mixed\n"),
  "trailing-space": each("body", "hard break  \n", "a\t\n \n"),
  "blank-lines": each("body", "\n\n\n"),
  "odd-line-breaks": each("body", "a\u2028b\u2029c\n", "a\fb\vc\n", "a\u0085b\n"),
  "control-signs": refusable(each("body", "\u001b[31mred\u001b[0m\n", "a\u0007b\u007fc\n")),
  "like-markup": each(
    "body",
    "```js\nf();\n```\n",
    "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> c\n",
    "     1\tone\n     2\ttwo\n",
    "EOF\n",
  ),
  "long-line": refusable(each("body", [{ repeat: 700, text: "v{{n}}=1;" }, "\n"] as LongText)),
  "many-lines": refusable(each("body", { repeat: 2400, text: "r{{n}}\n" })),
};

export const BREAKS: Traits = {
  crlf: each("breaks", ["\r\n"]),
  "mixed-line-ends": refusable(each("breaks", ["\n", "\r\n"], ["\r\n", "\r\n", "\n"])),
};

export const ENDS: Traits = { "no-final-break": each("hasFinalBreak", false) };

export const ENCODINGS: Traits = {
  bom: each("encoding", "bom"),
  // Latin-1 and Shift JIS.
  "not-utf8": refusable(
    each("encoding", { foreignBytes: "636166e9" }, { foreignBytes: "93fa967b" }),
  ),
  utf16: refusable(each("encoding", "utf16")),
};

export const FORMS: Traits = {
  executable: each("form", "executable"),
  link: refusable(each("form", "link")),
};

/** A PNG of one pixel. */
export const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const FOREIGN = "\ue000";

export const pathIn = (folder: string, { spelling, name }: FileDraft): string =>
  spelling.replaceAll("{folder}", folder).replace("{name}", () => name);

/** The path of the file that holds the bytes. */
export const targetIn = (folder: string, { form, name }: FileDraft): string =>
  `${folder}/${form === "link" ? name.replace(/[^/]*$/, "target.txt") : name}`;

/** `head` and `tail` are whole lines, which end in "\n". */
export function textIn(draft: FileDraft, head: string, tail: string): string {
  const { body, breaks, hasFinalBreak, encoding } = draft;
  const foreign = typeof encoding === "object" ? `${FOREIGN}\n` : "";
  const whole = head + writtenOut(body) + foreign + tail;
  let line = 0;
  return (hasFinalBreak ? whole : whole.slice(0, -1)).replaceAll(
    "\n",
    () => `${breaks[line++ % breaks.length]}`,
  );
}

export function savedAs({ encoding }: FileDraft, text: string): FileContent {
  if (encoding === "utf8") return text;
  if (encoding === "bom") return `\ufeff${text}`;
  if (encoding === "utf16")
    return { base64: Buffer.from(`\ufeff${text}`, "utf16le").toString("base64") };
  const hex = text.split(FOREIGN).map((part) => Buffer.from(part).toString("hex"));
  return binary(hex.join(encoding.foreignBytes));
}

export function filesIn(
  folder: string,
  draft: FileDraft,
  text: string,
): Record<string, InlineFile> {
  const content = savedAs(draft, text);
  const file = {
    [targetIn(folder, draft)]: draft.form === "executable" ? { executable: content } : content,
  };
  return draft.form === "link"
    ? { ...file, [`${folder}/${draft.name}`]: { link: "target.txt" } }
    : file;
}
