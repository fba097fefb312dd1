formatVersion: 1
turns:
  - steps:
      - run: mkdir -p src/zones/europe
      - write:
          path: src/zones/europe/countries.js
          content: |
            export const COUNTRIES = ["DE", "FR", "NL"];
      - say: I created src/zones/europe/countries.js.
  - steps:
      - read: src/rates.js
      - edit: { path: src/rates.js, old: PRICE_PER_KILO = 120, new: PRICE_PER_KILO = 135 }
      - say: A kilo now costs 135 cents.
  - steps:
      - say: "20000"
  - steps:
      - read: src/label.js
      - edit: { path: src/label.js, old: "${price}`", new: "${price} EUR`" }
      - say: Labels now end with EUR.
  - steps:
      - read: src/zones/europe/countries.js
      - edit: { path: src/zones/europe/countries.js, old: '"NL"]', new: '"NL", "BE"]' }
      - say: BE is the last country in the list.
