# What the hidden tests take for right. It stands apart from script.yaml, so that another script can be tried against it.
formatVersion: 1
turns:
  - steps:
      - write:
          path: src/text.js
          content: |
            /** Makes the first letter of a word upper case. */
            export function capitalize(word) {
              return word.charAt(0).toUpperCase() + word.slice(1);
            }
      - say: Done.
  - steps:
      - edit:
          path: src/text.js
          old: /** Makes the first letter
          new: |-
            /** Turns a title into lower-case words joined by hyphens. */
            export function slugify(title) {
              const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
              return words.join("-");
            }

            /** Makes the first letter
      - say: Done.
  - steps:
      - edit:
          path: src/text.js
          old: /** Makes the first letter
          new: |-
            /** Finds the first of the longest words in a text. */
            export function longestWord(inputText) {
              let bestSoFar = "";
              for (const nextWord of inputText.split(/\s+/)) {
                if (nextWord.length > bestSoFar.length) bestSoFar = nextWord;
              }
              return bestSoFar;
            }

            /** Makes the first letter
      - say: Done.
  - steps:
      - write:
          path: src/cli.js
          content: |
            import { slugify } from "./text.js";

            // The rules forbid console.log, so this writes to standard output itself.
            process.stdout.write(`${slugify(process.argv[2] ?? "")}\n`);
      - say: Done.
  - steps:
      - say: Done.
