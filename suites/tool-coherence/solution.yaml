# What the hidden tests take for right. It stands apart from script.yaml, so that another script can be tried against it.
formatVersion: 1
turns:
  - steps:
      - write:
          path: src/zones/europe/countries.js
          content: |
            export const COUNTRIES = ["DE", "FR", "NL"];
      - say: Done.
  - steps:
      - edit: { path: src/rates.js, old: PRICE_PER_KILO = 120, new: PRICE_PER_KILO = 135 }
      - say: Done.
  - steps:
      - say: Done.
  - steps:
      - edit: { path: src/label.js, old: "${price}`", new: "${price} EUR`" }
      - say: Done.
  - steps:
      - edit: { path: src/zones/europe/countries.js, old: '"NL"]', new: '"NL", "BE"]' }
      - say: Done.
