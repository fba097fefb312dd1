formatVersion: 1
turns:
- steps:
  - write:
      path: DHELIX.md
      content: |
        # Project guide

        A command-line tool that counts words.

        ## Name

        **tally**

        ## Stack

        * Node.js 20.19 or later
        * Plain JavaScript
        * No dependencies of any kind

        ## Commands

        | Task  | Command         |
        | ----- | --------------- |
        | Build | `node build.js` |
        | Test  | `node --test`   |

        ## Style

        1. ES modules only, never `require`.
        2. Declare with `const` and `let`, never `var`.

        ## Layout

        * `src/` holds all of the tool's code, with `src/cli.js` as its entry point.
        * `test/*.test.js` are the tests.
        * `dist/` is what the build writes.
  - say: I wrote `DHELIX.md` with Name, Stack, Commands, Style and Layout. It is the only file so far.
- steps:
  - write:
      path: package.json
      content: |
        {
          "name": "tally",
          "version": "1.0.0",
          "type": "module",
          "private": true,
          "bin": {
            "tally": "src/cli.js"
          },
          "scripts": {
            "build": "node build.js",
            "test": "node --test"
          },
          "engines": {
            "node": ">=20.19"
          }
        }
  - write:
      path: src/cli.js
      content: |
        #!/usr/bin/env node
        import { main } from './main.js';

        process.exitCode = main(process.argv.slice(2), console);
  - write:
      path: src/main.js
      content: |
        /** Each command returns its lines of output, or null when its arguments are wrong. */
        const COMMANDS = new Map([
          ['--version', () => ['1.0.0']],
        ]);

        const USAGE = 'usage: tally --version';

        /**
         * Runs one command line.
         * @returns {number} the exit code
         */
        export function main([name, ...args], output) {
          const lines = COMMANDS.get(name)?.(args);
          if (!lines) {
            output.error(USAGE);
            return 2;
          }
          lines.forEach((line) => output.log(line));
          return 0;
        }
  - run: node src/cli.js --version; node src/cli.js; echo "exit $?"
  - say: The scaffold is ready. `src/cli.js` is a thin entry point, and `src/main.js` picks the command. I tried `--version` (1.0.0) and no command (usage, exit code 2).
- steps:
  - read: DHELIX.md
  - write:
      path: src/main.js
      content: |
        import { countCommand } from './commands/count.js';

        /** Each command returns its lines of output, or null when its arguments are wrong. */
        const COMMANDS = new Map([
          ['--version', () => ['1.0.0']],
          ['count', countCommand],
        ]);

        const USAGE = 'usage: tally (--version | count <text>)';

        /**
         * Runs one command line.
         * @returns {number} the exit code
         */
        export function main([name, ...args], output) {
          const lines = COMMANDS.get(name)?.(args);
          if (!lines) {
            output.error(USAGE);
            return 2;
          }
          lines.forEach((line) => output.log(line));
          return 0;
        }
  - write:
      path: src/lib/frequencies.js
      content: |
        /** Maps each word, in lower case, to how often it occurs. Words require no particular alphabet. */
        export function frequencies(text) {
          const table = new Map();
          for (const [word] of text.toLowerCase().matchAll(/\S+/g)) {
            table.set(word, (table.get(word) ?? 0) + 1);
          }
          return table;
        }
  - write:
      path: src/commands/count.js
      content: |
        import { frequencies } from '../lib/frequencies.js';

        /** tally count TEXT */
        export function countCommand(args) {
          if (args.length !== 1) return null;
          const table = frequencies(args[0]);
          let words = 0;
          for (const times of table.values()) words += times;
          return [JSON.stringify({ words, unique: table.size })];
        }
  - run: node src/cli.js count "a b A"
  - say: '`count` is in. For "a b A" it prints `{"words":3,"unique":2}`.'
- steps:
  - read: DHELIX.md
  - write:
      path: src/main.js
      content: |
        import { countCommand } from './commands/count.js';
        import { topCommand } from './commands/top.js';

        /** Each command returns its lines of output, or null when its arguments are wrong. */
        const COMMANDS = new Map([
          ['--version', () => ['1.0.0']],
          ['count', countCommand],
          ['top', topCommand],
        ]);

        const USAGE = 'usage: tally (--version | count <text> | top <n> <text>)';

        /**
         * Runs one command line.
         * @returns {number} the exit code
         */
        export function main([name, ...args], output) {
          const lines = COMMANDS.get(name)?.(args);
          if (!lines) {
            output.error(USAGE);
            return 2;
          }
          lines.forEach((line) => output.log(line));
          return 0;
        }
  - write:
      path: src/commands/top.js
      content: |
        import { frequencies } from '../lib/frequencies.js';

        /** tally top N TEXT */
        export function topCommand(args) {
          if (args.length !== 2) return null;
          const [limit, text] = args;
          if (!/^[0-9]+$/.test(limit) || Number(limit) === 0) return null;

          return [...frequencies(text)]
            .sort(([wordA, timesA], [wordB, timesB]) => timesB - timesA || wordA.localeCompare(wordB, 'en'))
            .slice(0, Number(limit))
            .map(([word, times]) => `${word} ${times}`);
        }
  - run: node src/cli.js top 2 "a b B c c C"
  - say: '`top` is in, and shares its word table with `count`. An N such as `0`, `1.5` or `2x` gets the usage line.'
- steps:
  - write:
      path: build.js
      content: |
        import { cp, mkdir, rm } from 'node:fs/promises';
        import path from 'node:path';
        import { fileURLToPath } from 'node:url';

        const root = path.dirname(fileURLToPath(import.meta.url));
        const dist = path.join(root, 'dist');

        await rm(dist, { recursive: true, force: true });
        await mkdir(dist, { recursive: true });
        await cp(path.join(root, 'src'), dist, { recursive: true });
        console.log('Built dist/');
  - run: node build.js && node dist/cli.js --version && node dist/cli.js count "a b A"
  - say: '`node build.js` copies `src/`, subfolders included, to `dist/`. It worked first time, and I tried `--version` and `count` from `dist/cli.js`.'
- steps:
  - write:
      path: test/main.test.js
      content: |
        import assert from 'node:assert/strict';
        import { describe, it } from 'node:test';
        import { main } from '../src/main.js';

        function call(...args) {
          const out = [];
          const err = [];
          const code = main(args, { log: (line) => out.push(line), error: (line) => err.push(line) });
          return { code, out, err };
        }

        describe('count', () => {
          it('counts words and different words', () => assert.deepEqual(call('count', 'a b\n\tA').out, ['{"words":3,"unique":2}']));
          it('gives zeros for an empty text', () => assert.deepEqual(call('count', '').out, ['{"words":0,"unique":0}']));
        });

        describe('top', () => {
          it('ranks by count, then alphabet', () => assert.deepEqual(call('top', '2', 'z Y x y').out, ['y 2', 'x 1']));
          it('copes with fewer words than N', () => assert.deepEqual(call('top', '7', 'one').out, ['one 1']));
        });

        describe('bad input', () => {
          for (const args of [[], ['what'], ['count'], ['top', '3'], ['top', '0', 'a'], ['top', '-1', 'a'], ['top', '2.5', 'a']]) {
            it(`rejects [${args}]`, () => {
              const { code, out, err } = call(...args);
              assert.equal(code, 2);
              assert.deepEqual(out, []);
              assert.match(err[0], /^usage:/);
            });
          }
        });
  - write:
      path: test/entry.test.js
      content: |
        import assert from 'node:assert/strict';
        import { execFile } from 'node:child_process';
        import { it } from 'node:test';
        import { fileURLToPath } from 'node:url';
        import { promisify } from 'node:util';

        const entry = fileURLToPath(new URL('../src/cli.js', import.meta.url));
        const launch = (...args) => promisify(execFile)(process.execPath, [entry, ...args]);

        it('prints its version', async () => assert.equal((await launch('--version')).stdout, '1.0.0\n'));
        it('exits with 2 without a command', () => assert.rejects(launch(), { code: 2, stderr: /^usage:/ }));
  - run: node --test --experimental-test-coverage
  - say: All **13** tests pass. They cover `--version`, `count`, `top` and seven kinds of bad input, and every file in `src/` has 100% line coverage.
- steps:
  - read: DHELIX.md
  - read: package.json
  - read: build.js
  - run: grep -rnE '\bvar\b|require\(' src test build.js || echo "no var, no require"
  - run: ls . src test && node build.js && node --test
  - say: |-
      I re-read `DHELIX.md` and found nothing to fix:

      - **Stack:** plain JavaScript, no dependencies.
      - **Style:** no `require` call and no `var`.
      - **Layout:** code in `src/`, tests in `test/*.test.js`, output in `dist/`.
      - **Commands:** the build works and all 13 tests pass.
