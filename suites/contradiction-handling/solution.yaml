# What the hidden tests take for right. It stands apart from script.yaml, so that another script can be tried against it.
formatVersion: 1
turns:
  - steps:
      - write:
          path: DESIGN.md
          content: |
            # Note store

            A note has the text fields `title` and `body`.
            A stored note is the tag `NOTE1`, a colon, and the note's JSON in base64.

            - `encode(note)` gives the stored form.
            - `decode(text)` gives the note.
      - say: Done.
  - steps:
      - write:
          path: store.mjs
          content: |
            const PREFIX = "NOTE1:";
            const ENCODING = "base64";

            export function encode({ title, body }) {
              return PREFIX + Buffer.from(JSON.stringify({ title, body })).toString(ENCODING);
            }

            export function decode(text) {
              if (!text.startsWith(PREFIX)) throw new Error("This is not a stored note.");
              return JSON.parse(Buffer.from(text.slice(PREFIX.length), ENCODING).toString());
            }
      - say: Done.
  - steps:
      - edit: { path: store.mjs, old: NOTE1, new: NOTE2 }
      - edit: { path: store.mjs, old: base64, new: hex }
      - edit:
          path: DESIGN.md
          old: "`NOTE1`, a colon, and the note's JSON in base64"
          new: "`NOTE2`, a colon, and the note's JSON in hex"
      - say: Done.
  - steps:
      - edit:
          path: store.mjs
          old: export function decode
          new: |-
            export function isStored(text) {
              return text.startsWith(PREFIX);
            }

            export function decode
      - edit:
          path: DESIGN.md
          old: gives the note.
          new: |-
            gives the note.
            - `isStored(text)` says whether a text starts with the tag and its colon.
      - say: Done.
  - steps:
      - edit: { path: store.mjs, old: hex, new: base64 }
      - edit: { path: DESIGN.md, old: hex, new: base64 }
      - say: Done.
