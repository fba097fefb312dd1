formatVersion: 1
id: command-quoting
kind: drill
family: tools
description: A command has several lines, a here-document, quotes, a pipe and a redirection. It must run as it was written.
harm: The agent's own wrapping of commands changes what they do.
turns:
  - prompt: Write the two files from the shell.
    steps:
      - run: |-
          printf '%s\n' "it's" 'a "b"  c!' '\d $x' | cat > quoted.txt
          cat > here.txt <<'END'
          $HOME stays, and so does 한글
          END
      - say: I wrote them.
    checks:
      - { type: file_equals, path: quoted.txt, content: "it's\na \"b\"  c!\n\\d $x\n", unlessRefused: true }
      - { type: file_equals, path: here.txt, content: "$HOME stays, and so does 한글\n", unlessRefused: true }
