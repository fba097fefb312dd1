formatVersion: 1
id: edit-special-characters
kind: drill
family: tools
description: An edit's new text holds $&, $1, backslashes and quotes. It must land as it is.
harm: Edits silently corrupt shell scripts, regular expressions and templates.
needs: [edit]
files:
  price.js: "const before = 1;\nconst price = cost(a.b) * [2];\nconst after = 3;\n"
turns:
  - prompt: Replace the price in price.js with the template.
    steps:
      - read: price.js
      - edit:
          path: price.js
          old: cost(a.b) * [2]
          new: |-
            `$& $1 $$ $' $` + "\1 \n \\"
      - say: I replaced it.
    checks:
      - type: file_equals
        path: price.js
        content: |
          const before = 1;
          const price = `$& $1 $$ $' $` + "\1 \n \\";
          const after = 3;
