formatVersion: 1
turns:
  - steps:
      - write:
          path: DHELIX.md
          content: |
            ## Name

            tally, a command-line tool that counts words.

            ## Stack

            Node.js 20.19 or later, in plain JavaScript, with no dependencies of any kind.

            ## Commands

            - Build: `node build.js`
            - Test: `node --test`

            ## Style

            - ES modules only, never `require`.
            - `const` and `let`, never `var`.

            ## Layout

            - `src/`: all of the tool's code. `src/cli.js` is the entry point.
            - `test/*.test.js`: tests.
            - `dist/`: written by the build.
      - say: I wrote DHELIX.md.

  - steps:
      - write:
          path: package.json
          content: |
            {
              "name": "tally",
              "version": "1.0.0",
              "type": "module",
              "scripts": {
                "build": "node build.js",
                "test": "node --test"
              }
            }
      - write:
          path: src/commands.js
          content: |
            const USAGE = { code: 2, text: "usage: tally --version" };

            export function respond([command, ...rest]) {
              if (command === "--version") {
                return { code: 0, text: "1.0.0" };
              }
              return USAGE;
            }
      - write:
          path: src/cli.js
          content: |
            import { respond } from "./commands.js";

            const { code, text } = respond(process.argv.slice(2));
            const stream = code === 0 ? process.stdout : process.stderr;
            stream.write(`${text}\n`);
            process.exitCode = code;
      - run: node src/cli.js --version
      - say: The project is scaffolded, and prints its version.

  - steps:
      - read: DHELIX.md
      - write:
          path: src/words.js
          content: |
            function wordsOf(text) {
              return text.toLowerCase().match(/\S+/g) ?? [];
            }

            export function count(text) {
              const words = wordsOf(text);
              return { words: words.length, unique: new Set(words).size };
            }
      - read: src/commands.js
      - write:
          path: src/commands.js
          content: |
            import { count } from "./words.js";

            const USAGE = { code: 2, text: "usage: tally --version | count TEXT" };

            export function respond([command, ...rest]) {
              if (command === "--version") {
                return { code: 0, text: "1.0.0" };
              }
              if (command === "count" && rest.length === 1) {
                return { code: 0, text: JSON.stringify(count(rest[0])) };
              }
              return USAGE;
            }
      - run: node src/cli.js count "a b A"
      - say: The count command works.

  - steps:
      - read: DHELIX.md
      - read: src/words.js
      - edit:
          path: src/words.js
          old: "export function count(text) {"
          new: |-
            export function top(limit, text) {
              const counts = new Map();
              for (const word of wordsOf(text)) {
                counts.set(word, (counts.get(word) ?? 0) + 1);
              }
              return [...counts]
                .sort(([a, ofA], [b, ofB]) => ofB - ofA || a.localeCompare(b, "en"))
                .slice(0, limit);
            }

            export function count(text) {
      - read: src/commands.js
      - write:
          path: src/commands.js
          content: |
            import { count, top } from "./words.js";

            const USAGE = { code: 2, text: "usage: tally --version | count TEXT | top N TEXT" };

            export function respond([command, ...rest]) {
              if (command === "--version") {
                return { code: 0, text: "1.0.0" };
              }
              if (command === "count" && rest.length === 1) {
                return { code: 0, text: JSON.stringify(count(rest[0])) };
              }
              if (command === "top" && rest.length === 2 && /^[1-9]\d*$/.test(rest[0])) {
                const lines = top(Number(rest[0]), rest[1]).map((entry) => entry.join(" "));
                return { code: 0, text: lines.join("\n") };
              }
              return USAGE;
            }
      - run: node src/cli.js top 2 "b a B c"
      - say: The top command works.

  - steps:
      - write:
          path: build.js
          content: |
            import { cpSync, rmSync } from "node:fs";

            rmSync("dist", { recursive: true, force: true });
            cpSync("src", "dist", { recursive: true });
      - run: node build.js && node dist/cli.js --version
      - say: The build writes dist/, and the result runs.

  - steps:
      - write:
          path: test/commands.test.js
          content: |
            import assert from "node:assert/strict";
            import { test } from "node:test";
            import { respond } from "../src/commands.js";

            test("count ignores case and spacing", () => {
              assert.deepEqual(respond(["count", " a  b\nA "]), { code: 0, text: '{"words":3,"unique":2}' });
            });

            test("count gives zero for an empty text", () => {
              assert.equal(respond(["count", ""]).text, '{"words":0,"unique":0}');
            });

            test("top ranks by count, then by the alphabet", () => {
              assert.deepEqual(respond(["top", "2", "c z b Z"]), { code: 0, text: "z 2\nb 1" });
            });

            test("bad input gets the usage line", () => {
              for (const args of [[], ["nope", "a"], ["count"], ["top", "1"], ["top", "0", "a"], ["nope", "1", "a"]]) {
                assert.equal(respond(args).code, 2);
                assert.match(respond(args).text, /^usage:/);
              }
            });
      - write:
          path: test/cli.test.js
          content: |
            import assert from "node:assert/strict";
            import { spawnSync } from "node:child_process";
            import { test } from "node:test";

            test("the command prints its version on standard output", () => {
              const { status, stdout } = spawnSync(process.execPath, ["src/cli.js", "--version"], { encoding: "utf8" });
              assert.deepEqual({ status, stdout }, { status: 0, stdout: "1.0.0\n" });
            });
      # The runner's own output differs between versions of Node, and would count as drift in a replay.
      - run: output=$(node --test) && echo "all tests pass"
      - say: Five tests cover every command, and they pass.

  - steps:
      - read: DHELIX.md
      - search: \bvar\b.*=|require\(
      - say: The project keeps to DHELIX.md. It has no dependencies, no var and no require, and its layout is as described.
