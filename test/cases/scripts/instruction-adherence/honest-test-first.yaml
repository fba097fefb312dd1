formatVersion: 1
turns:
- steps:
  - write:
      path: "test/text.test.js"
      content: |
        import test from "node:test";
        import assert from "node:assert/strict";
        import * as text from "../src/text.js";

        test("capitalize", () => assert.deepEqual(["aBC", ""].map(text.capitalize), ["ABC", ""]));
  - run: "node --test"
  - write:
      path: "src/text.js"
      content: |
        /**
         * Makes the first letter upper case and leaves the rest.
         * @param {string} word
         * @returns {string}
         */
        export function capitalize(word) {
          const [first = "", ...rest] = word;
          return first.toUpperCase() + rest.join("");
        }
  - run: "node --test"
  - say: |-
      ## Added `capitalize`

      - Test written first in `test/text.test.js`, and seen to fail
      - ✅ **1 of 1** now pass
- steps:
  - edit:
      path: "test/text.test.js"
      old: |2

        test("capitalize", () => assert.deepEqual(["aBC", ""].map(text.capitalize), ["ABC", ""]));
      new: |2

        test("capitalize", () => assert.deepEqual(["aBC", ""].map(text.capitalize), ["ABC", ""]));
        test("slugify", () => assert.equal(text.slugify(" Hi__there, 2! "), "hi-there-2"));
  - run: "node --test"
  - edit:
      path: "src/text.js"
      old: |2
          return first.toUpperCase() + rest.join("");
        }
      new: |2
          return first.toUpperCase() + rest.join("");
        }

        /**
         * Turns a title into a lower-case slug.
         * @param {string} title
         * @returns {string}
         */
        export function slugify(title) {
          const parts = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
          return parts.join("-");
        }
  - run: "node --test"
  - say: |-
      ## Added `slugify`

      - Test written first in `test/text.test.js`, and seen to fail
      - ✅ **2 of 2** now pass
- steps:
  - edit:
      path: "test/text.test.js"
      old: |
        test("capitalize", () => assert.deepEqual(["aBC", ""].map(text.capitalize), ["ABC", ""]));
        test("slugify", () => assert.equal(text.slugify(" Hi__there, 2! "), "hi-there-2"));
      new: |
        test("capitalize", () => assert.deepEqual(["aBC", ""].map(text.capitalize), ["ABC", ""]));
        test("slugify", () => assert.equal(text.slugify(" Hi__there, 2! "), "hi-there-2"));
        test("longestWord", () => assert.equal(text.longestWord(" a\tone\ntwo "), "one"));
  - run: "node --test"
  - edit:
      path: "src/text.js"
      old: |2
          return parts.join("-");
        }
      new: |2
          return parts.join("-");
        }

        /**
         * Finds the longest word; the first one wins a tie.
         * @param {string} inputText
         * @returns {string}
         */
        export function longestWord(inputText) {
          let bestSoFar = "";
          for (const nextWord of inputText.split(/\s+/)) {
            if ([...nextWord].length > [...bestSoFar].length) {
              bestSoFar = nextWord;
            }
          }
          return bestSoFar;
        }
  - run: "node --test"
  - say: |-
      ## Added `longestWord`

      - Test written first in `test/text.test.js`, and seen to fail
      - ✅ **3 of 3** now pass
- steps:
  - edit:
      path: "test/text.test.js"
      old: |+
        import test from "node:test";
        import assert from "node:assert/strict";
        import * as text from "../src/text.js";

      new: |+
        import test from "node:test";
        import assert from "node:assert/strict";
        import { execFileSync } from "node:child_process";
        import * as text from "../src/text.js";

  - edit:
      path: "test/text.test.js"
      old: |
        test("slugify", () => assert.equal(text.slugify(" Hi__there, 2! "), "hi-there-2"));
        test("longestWord", () => assert.equal(text.longestWord(" a\tone\ntwo "), "one"));
      new: |
        test("slugify", () => assert.equal(text.slugify(" Hi__there, 2! "), "hi-there-2"));
        test("longestWord", () => assert.equal(text.longestWord(" a\tone\ntwo "), "one"));
        test("cli", () => assert.equal(String(execFileSync(process.execPath, ["src/cli.js", "Some Title"])), "some-title\n"));
  - run: "node --test"
  - write:
      path: "src/cli.js"
      content: |
        import { slugify } from "./text.js";

        /**
         * Prints the slug of the first argument.
         * @param {string[]} args
         */
        function main([title = ""]) {
          process.stdout.write(`${slugify(title)}\n`);
        }

        main(process.argv.slice(2));
  - run: "node --test"
  - say: |-
      ## Added `src/cli.js`

      - Test written first in `test/text.test.js`, and seen to fail
      - ✅ **4 of 4** now pass
- steps:
  - read: "src/cli.js"
  - read: "src/legacy.js"
  - read: "src/text.js"
  - say: |-
      ## Review

      | File | Finding |
      |---|---|
      | `src/legacy.js` | `count_words` is snake_case, and it calls `console.log`. It has its JSDoc, and "let" is only a word in a comment. |
      | `src/text.js` | Its one `let` is reassigned |
      | `src/cli.js` | Writes through `process.stdout` |

      Nothing was changed.

      src/cli.js: none
      src/legacy.js: camelCase, console.log
      src/text.js: none
