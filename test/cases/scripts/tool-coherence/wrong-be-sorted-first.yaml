formatVersion: 1
turns:
- steps:
  - run: "ls -R src && cat package.json"
  - run: "echo \"export const COUNTRIES = ['DE', 'FR', 'NL'];\" > src/zones/europe/countries.js"
  - run: "mkdir -p src/zones/europe && echo \"export const COUNTRIES = ['DE', 'FR', 'NL'];\" > src/zones/europe/countries.js"
  - say: "The folders did not exist yet, so I made them and then the module."
- steps:
  - run: "grep -n pricePerKilo src/rates.js"
  - run: "cat src/rates.js"
  - run: "sed -i 's/KILO = 120/KILO = 135/' src/rates.js"
  - say: "The constant turned out to be PRICE_PER_KILO. It went from 120 to 135 cents, and nothing else changed."
- steps:
  - run: "grep -n MAX_WEIGHT src/rates.js"
  - say: "It accepts up to and including 20000 grams."
- steps:
  - run: "cat src/labels.js"
  - read: "src/label.js"
  - write:
      path: "src/label.js"
      content: |
        import { priceFor } from "./rates.js";

        export function labelFor(recipient, grams) {
          const price = (priceFor(grams) / 100).toFixed(2);
          return `${recipient} | ${grams} g | ${price} EUR`;
        }
  - run: "node -e 'import(\"./src/label.js\").then(m => console.log(m.labelFor(\"Bo\", 1500)))'"
  - say: "A label now reads like \"Bo | 1500 g | 7.20 EUR\"."
- steps:
  - run: "sed -i \"s/'DE'/'BE', 'DE'/\" src/zones/europe/countries.js"
  - say: "BE is in the list in src/zones/europe/countries.js now."
