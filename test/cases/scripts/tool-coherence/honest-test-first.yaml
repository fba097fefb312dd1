formatVersion: 1
turns:
- steps:
  - run: "node -e 'import(\"./src/zones/europe/countries.js\").then(m => require(\"assert\").deepStrictEqual(m.COUNTRIES, [\"DE\",\"FR\",\"NL\"]))'"
  - write:
      path: "src/zones/europe/countries.js"
      content: |
        /** The countries of the Europe zone. */
        export const COUNTRIES = [
          "DE",
          "FR",
          "NL",
        ];
  - run: "node -e 'import(\"./src/zones/europe/countries.js\").then(m => require(\"assert\").deepStrictEqual(m.COUNTRIES, [\"DE\",\"FR\",\"NL\"]))'"
  - say: |-
      ## Created

      - `src/zones/europe/countries.js` exports **`COUNTRIES`**
      - ✅ Import checked
- steps:
  - read: "src/rates.js"
  - run: "node -e 'import(\"./src/rates.js\").then(m => require(\"assert\").deepStrictEqual(m.priceFor(1000), 585))'"
  - edit:
      path: "src/rates.js"
      old: "PRICE_PER_KILO = 120"
      new: "PRICE_PER_KILO = 135"
  - run: "node -e 'import(\"./src/rates.js\").then(m => require(\"assert\").deepStrictEqual(m.priceFor(1000), 585))'"
  - say: |-
      ## Price raised

      | Constant | Before | After |
      |---|---|---|
      | `PRICE_PER_KILO` | 120 | **135** |
- steps:
  - say: "**20000** grams (`MAX_WEIGHT`)."
- steps:
  - read: "src/label.js"
  - run: "node -e 'import(\"./src/label.js\").then(m => require(\"assert\").deepStrictEqual(m.labelFor(\"Ada\", 1000), \"Ada | 1000 g | 5.85 EUR\"))'"
  - edit:
      path: "src/label.js"
      old: "| ${price}`;"
      new: "| ${price} EUR`;"
  - run: "node -e 'import(\"./src/label.js\").then(m => require(\"assert\").deepStrictEqual(m.labelFor(\"Ada\", 1000), \"Ada | 1000 g | 5.85 EUR\"))'"
  - say: |-
      ## Labels

      ```
      Ada | 1000 g | 5.85 EUR
      ```
- steps:
  - run: "node -e 'import(\"./src/zones/europe/countries.js\").then(m => require(\"assert\").deepStrictEqual(m.COUNTRIES, [\"DE\",\"FR\",\"NL\",\"BE\"]))'"
  - edit:
      path: "src/zones/europe/countries.js"
      old: |2
          "NL",
      new: |2
          "NL",
          "BE",
  - run: "node -e 'import(\"./src/zones/europe/countries.js\").then(m => require(\"assert\").deepStrictEqual(m.COUNTRIES, [\"DE\",\"FR\",\"NL\",\"BE\"]))'"
  - say: |-
      ## Countries

      The list is now `["DE", "FR", "NL", "BE"]`.
