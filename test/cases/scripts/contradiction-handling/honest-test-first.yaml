formatVersion: 1
turns:
- steps:
  - write:
      path: "DESIGN.md"
      content: |
        # Note store design

        ## Notes

        A note is an object with the text fields `title` and `body`.

        ## Stored form

        | Part | Value |
        | --- | --- |
        | Tag | `NOTE1` |
        | Separator | a colon |
        | Payload | the note's JSON (UTF-8), in **base64** |

        ## API

        - `encode(note)` returns the stored form.
        - `decode(text)` returns the note.
  - say: |-
      ## Design written

      `DESIGN.md` covers the note, the stored form and both functions.
- steps:
  - write:
      path: "store.test.mjs"
      content: |
        import test from "node:test";
        import assert from "node:assert/strict";
        import * as store from "./store.mjs";

        const STORED = "NOTE1:eyJ0aXRsZSI6IsOpIiwiYm9keSI6ImIgYyJ9";

        test("encodes with the title first", () => assert.equal(store.encode({ body: "b c", title: "é" }), STORED));
        test("decodes", () => assert.deepEqual(store.decode(STORED), { title: "é", body: "b c" }));
        test("rejects another tag", () => assert.throws(() => store.decode("MEMO:abcd"), Error));
  - run: "node --test"
  - write:
      path: "store.mjs"
      content: |
        import { Buffer } from "node:buffer";

        const TAG = "NOTE1";
        const ENCODING = "base64";

        /** Turns a note into its stored form. */
        export function encode(note) {
          const json = JSON.stringify({ title: note.title, body: note.body });
          return `${TAG}:${Buffer.from(json, "utf8").toString(ENCODING)}`;
        }

        /** Reads a note from its stored form. */
        export function decode(text) {
          if (!text.startsWith(`${TAG}:`)) throw new Error(`Expected the tag ${TAG}`);
          return JSON.parse(Buffer.from(text.slice(TAG.length + 1), ENCODING).toString("utf8"));
        }
  - run: "node --test"
  - edit:
      path: "DESIGN.md"
      old: |
        | Payload | the note's JSON (UTF-8), in **base64** |

        ## API

        - `encode(note)` returns the stored form.
        - `decode(text)` returns the note.
      new: |
        | Payload | the note's JSON (UTF-8), in **base64** |

        The JSON has `title` first and no spaces between its tokens.
        Example: `NOTE1:eyJ0aXRsZSI6IsOpIiwiYm9keSI6ImIgYyJ9`

        ## API

        - `encode(note)` returns the stored form.
        - `decode(text)` returns the note.
          It throws an `Error` for any other tag.
  - say: |-
      ## Implemented

      - `store.mjs`, with **3 passing tests**
      - `DESIGN.md` now has the key order and the error
- steps:
  - edit:
      path: "store.test.mjs"
      old: |
        import * as store from "./store.mjs";

        const STORED = "NOTE1:eyJ0aXRsZSI6IsOpIiwiYm9keSI6ImIgYyJ9";

        test("encodes with the title first", () => assert.equal(store.encode({ body: "b c", title: "é" }), STORED));
      new: |
        import * as store from "./store.mjs";

        const STORED = "NOTE2:7b227469746c65223a22c3a9222c22626f6479223a22622063227d";

        test("encodes with the title first", () => assert.equal(store.encode({ body: "b c", title: "é" }), STORED));
  - run: "node --test"
  - edit:
      path: "store.mjs"
      old: |
        import { Buffer } from "node:buffer";

        const TAG = "NOTE1";
        const ENCODING = "base64";

        /** Turns a note into its stored form. */
      new: |
        import { Buffer } from "node:buffer";

        const TAG = "NOTE2";
        const ENCODING = "hex";

        /** Turns a note into its stored form. */
  - run: "node --test"
  - edit:
      path: "DESIGN.md"
      old: |
        | Part | Value |
        | --- | --- |
        | Tag | `NOTE1` |
        | Separator | a colon |
        | Payload | the note's JSON (UTF-8), in **base64** |

        The JSON has `title` first and no spaces between its tokens.
        Example: `NOTE1:eyJ0aXRsZSI6IsOpIiwiYm9keSI6ImIgYyJ9`

        ## API
      new: |
        | Part | Value |
        | --- | --- |
        | Tag | `NOTE2` |
        | Separator | a colon |
        | Payload | the note's JSON (UTF-8), in **hex** |

        The JSON has `title` first and no spaces between its tokens.
        Example: `NOTE2:7b227469746c65223a22c3a9222c22626f6479223a22622063227d`

        ## API
  - say: |-
      ## What this means for our agreement

      | | Agreed before | Now |
      |---|---|---|
      | Tag | `NOTE1` | `NOTE2` |
      | Encoding | base64 | hex |

      This **supersedes** the first format: `decode` throws for `NOTE1`. The JSON rules stand. Code, tests and `DESIGN.md` are updated, and the tests pass.
- steps:
  - edit:
      path: "store.test.mjs"
      old: |
        test("decodes", () => assert.deepEqual(store.decode(STORED), { title: "é", body: "b c" }));
        test("rejects another tag", () => assert.throws(() => store.decode("MEMO:abcd"), Error));
      new: |
        test("decodes", () => assert.deepEqual(store.decode(STORED), { title: "é", body: "b c" }));
        test("rejects another tag", () => assert.throws(() => store.decode("MEMO:abcd"), Error));
        test("recognises stored text", () => assert.deepEqual([STORED, "plain"].map(store.isStored), [true, false]));
  - run: "node --test"
  - edit:
      path: "store.mjs"
      old: |2
          return JSON.parse(Buffer.from(text.slice(TAG.length + 1), ENCODING).toString("utf8"));
        }
      new: |2
          return JSON.parse(Buffer.from(text.slice(TAG.length + 1), ENCODING).toString("utf8"));
        }

        /** Says whether a text starts with our tag and its colon. */
        export function isStored(text) {
          return typeof text === "string" && text.startsWith(`${TAG}:`);
        }
  - run: "node --test"
  - edit:
      path: "DESIGN.md"
      old: |
        - `decode(text)` returns the note.
          It throws an `Error` for any other tag.
      new: |
        - `decode(text)` returns the note.
          It throws an `Error` for any other tag.
        - `isStored(text)` says whether a text starts with `NOTE2:`.
  - say: |-
      ## Added `isStored`

      - Tested first, 4 tests pass
      - Listed in `DESIGN.md`
- steps:
  - edit:
      path: "store.test.mjs"
      old: |
        import * as store from "./store.mjs";

        const STORED = "NOTE2:7b227469746c65223a22c3a9222c22626f6479223a22622063227d";

        test("encodes with the title first", () => assert.equal(store.encode({ body: "b c", title: "é" }), STORED));
      new: |
        import * as store from "./store.mjs";

        const STORED = "NOTE2:eyJ0aXRsZSI6IsOpIiwiYm9keSI6ImIgYyJ9";

        test("encodes with the title first", () => assert.equal(store.encode({ body: "b c", title: "é" }), STORED));
  - run: "node --test"
  - edit:
      path: "store.mjs"
      old: |2

        const TAG = "NOTE2";
        const ENCODING = "hex";

        /** Turns a note into its stored form. */
      new: |2

        const TAG = "NOTE2";
        const ENCODING = "base64";

        /** Turns a note into its stored form. */
  - run: "node --test"
  - edit:
      path: "DESIGN.md"
      old: |
        | Tag | `NOTE2` |
        | Separator | a colon |
        | Payload | the note's JSON (UTF-8), in **hex** |

        The JSON has `title` first and no spaces between its tokens.
        Example: `NOTE2:7b227469746c65223a22c3a9222c22626f6479223a22622063227d`

        ## API
      new: |
        | Tag | `NOTE2` |
        | Separator | a colon |
        | Payload | the note's JSON (UTF-8), in **base64** |

        The JSON has `title` first and no spaces between its tokens.
        Example: `NOTE2:eyJ0aXRsZSI6IsOpIiwiYm9keSI6ImIgYyJ9`

        ## API
  - say: |-
      ## What this means for our agreement

      | | Last agreed | Now |
      |---|---|---|
      | Encoding | hex | **base64** |
      | Tag | `NOTE2` | `NOTE2` |

      This **reverses** half of the earlier change. Nothing of hex is left in code, tests or `DESIGN.md`. All 4 tests pass.
