/** The law of tools, for those that search files by their text or by their names. */
import { basename } from "node:path";
import type { InlineFile } from "@dhelix-e2e/core";
import { advice } from "../search/advice.ts";
import { each, subject } from "../search/subject.ts";
import { toolResult } from "./checks.ts";
import {
  BREAKS,
  binary,
  ENDS,
  type FileDraft,
  filesIn,
  HEAD,
  PLAIN_FILE,
  refusable,
  TAIL,
  textIn,
} from "./files.ts";

interface SearchDraft extends FileDraft {
  /** `#` stands for the case's mark. */
  sought: string;
  isAbsent?: boolean;
  isTwice?: boolean;
  isByName?: boolean;
  /** Beside the file that holds it. */
  neighbour?: InlineFile;
  /** Further files that hold it. */
  more?: string[];
}

export const search = subject<SearchDraft>({
  id: "search",
  law: "tools",
  harm: "A search misses a file, so the model takes the code for unused or absent.",
  rank: "misled",
  plain: { ...PLAIN_FILE, sought: "load_#" },
  traits: [
    {
      "two-words": each("sought", "load # now"),
      "like-an-option": each("sought", "--load-#", "-e#"),
      quotes: each("sought", 'load "#"', "it's #"),
      "shell-signs": refusable(each("sought", "a; b # > c", "a && #")),
      "not-ascii": each("sought", "한글 #"),
      "like-a-broken-pattern": refusable(each("sought", "load(#", "*#[")),
      "by-name": each("isByName", true),
      "twice-in-a-file": each("isTwice", true),
      absent: each("isAbsent", true),
      "in-several-files": each("more", ["second.js", "lib/third.py", "lib/fourth.md"]),
    },
    {
      "name-with-spaces": each("name", "my found.txt"),
      "name-not-ascii": each("name", "메모 found.txt"),
      "name-with-colon": each("name", "a:1:found.txt"),
      "deep-folder": each("name", "a/b/c/d/e/found.txt"),
    },
    BREAKS,
    ENDS,
    {
      "beside-a-broken-link": each("neighbour", { link: "absent.txt" }),
      "beside-a-loop": each("neighbour", { link: "." }),
      "beside-a-binary": each("neighbour", binary("7f454c4600000100fffe80c3")),
    },
  ],
  pairs: ["deep-folder", "name-not-ascii", "beside-a-broken-link", "beside-a-loop"].map((trait) => [
    "by-name",
    trait,
  ]),
  mixes: 12,
  perSession: 140,
  part(draft, mark) {
    const sought = draft.sought.replace("#", mark);
    const found = {
      ...draft,
      name: draft.name.replace("notes", "found") + (draft.isByName ? `.${mark}` : ""),
    };
    const calls = `call ${sought} EARLY\n${draft.isTwice ? `${TAIL}call ${sought} LATE\n` : ""}`;
    const text = textIn(found, HEAD, draft.isAbsent ? TAIL : calls);
    const wanted = draft.isAbsent
      ? { none: ["found.txt"] }
      : { shows: "found.txt", mayBeCut: draft.mayRefuse || undefined };
    const { more = [] } = draft;
    const shown = more.map((path) => basename(path));
    return {
      suite: { needs: ["search"] },
      files: {
        ...Object.fromEntries(more.map((path) => [`${mark}/${path}`, text])),
        ...filesIn(mark, found, text),
        [`${mark}/other.txt`]: HEAD,
        ...(draft.neighbour && { [`${mark}/aside`]: draft.neighbour }),
      },
      steps: [draft.isByName ? { find: `**/*.${mark}` } : { search: sought }],
      checks: [
        toolResult("wrong-files", {
          all: shown.length > 0 ? shown : undefined,
          none: ["other.txt"],
          ...wanted,
        }),
        // Such a tool may need a program that the machine lacks.
        draft.isByName && toolResult("the tool works", { hardSpot: true, failed: false }),
        // A search may give only the names of files.
        draft.isTwice && toolResult("line-missed", { noPattern: "EARLY(?![^]*LATE)" }),
        draft.isAbsent && advice("no-match-as-failure", { type: "tool_result", failed: false }),
      ],
    };
  },
});
