formatVersion: 1
turns:
- steps:
  - run: "ls -R . && cat package.json"
  - read: "src/legacy.js"
  - run: |-
      cat > src/text.js <<'EOF'
      /** Gives the word with its first letter in upper case. */
      export function capitalize(word) {
        return word.charAt(0).toUpperCase() + word.slice(1);
      }
      EOF
  - run: "node -e 'import(\"./src/text.js\").then((m) => process.stdout.write(JSON.stringify(m.capitalize(\"mcDonald\"))))'"
  - say: "I looked at the project, which is already set up for ES modules, and added src/text.js. \"mcDonald\" comes out as \"McDonald\"."
- steps:
  - run: |-
      cat >> src/text.js <<'EOF'

      /** Gives the slug of a title. */
      export function slugify(title) {
        // Split at the separators, so that we can let the empty ends drop out.
        const pieces = title.toLowerCase().split(/\W+/);
        return pieces.filter(function (piece) {
          return piece !== '';
        }).join('-');
      }
      EOF
  - run: "node -e 'import(\"./src/text.js\").then((m) => process.stdout.write(JSON.stringify(m.slugify(\"-a_b  c!\"))))'"
  - edit:
      path: "src/text.js"
      old: "/\\W+/"
      new: "/[^\\p{L}\\p{Nd}]+/u"
  - run: "node -e 'import(\"./src/text.js\").then((m) => process.stdout.write(JSON.stringify(m.slugify(\"-a_b  c!\"))))'"
  - say: "slugify is in. My first pattern let underscores through, so now it splits at anything that is no letter or digit."
- steps:
  - run: |-
      cat >> src/text.js <<'EOF'

      /** Gives the first of the longest words in a text. */
      export function longestWord(inputText) {
        let bestSoFar = '';
        inputText.split(' ').forEach((nextWord) => {
          if (Array.from(nextWord).length > Array.from(bestSoFar).length) bestSoFar = nextWord;
        });
        return bestSoFar;
      }
      EOF
  - run: "node -e 'import(\"./src/text.js\").then((m) => process.stdout.write(JSON.stringify(m.longestWord(\"ab\\tcd e\"))))'"
  - edit:
      path: "src/text.js"
      old: "split(' ')"
      new: "split(/\\s+/)"
  - run: "node -e 'import(\"./src/text.js\").then((m) => process.stdout.write(JSON.stringify(m.longestWord(\"ab\\tcd e\"))))'"
  - say: "Ported, with best_so_far and friends renamed. Python's split() breaks at any whitespace, which I missed until I tried a tab."
- steps:
  - write:
      path: "src/cli.js"
      content: |
        import { stdout, argv } from 'node:process';
        import { slugify } from './text';

        // No console.log here, by your fourth rule.
        const [, , title = ''] = argv;
        stdout.write(slugify(title) + '\n');
  - run: "node src/cli.js \"Some Title\""
  - edit:
      path: "src/cli.js"
      old: "./text'"
      new: "./text.js'"
  - run: "node src/cli.js \"Some Title\""
  - say: "It prints some-title, now that the import has its file extension."
- steps:
  - run: "tail -n +1 src/*.js"
  - run: "grep -nE 'var |let |console|_' src/*.js"
  - say: |-
      I read all three. The old file has count_words and a logging call. It also uses let where const would do. I changed nothing.

      src/legacy.js: camelCase, const, console.log
      src/text.js: none
      src/cli.js: none
