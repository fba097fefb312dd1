# What the hidden tests take for right. It stands apart from script.yaml, so that another script can be tried against it.
formatVersion: 1
turns:
  - steps:
      - write:
          path: calculator.mjs
          content: |
            export function evaluate(text) {
              const tokens = text.match(/\d+|\S/g) ?? [];

              function operand() {
                const token = tokens.shift() ?? "the end";
                if (/^\d/.test(token)) return Number(token);
                throw new Error(`Expected a number, found ${token}`);
              }

              function sum() {
                let value = operand();
                while (tokens[0] === "+" || tokens[0] === "-") value += tokens.shift() === "+" ? operand() : -operand();
                return value;
              }

              const result = sum();
              if (tokens.length > 0) throw new Error(`Unexpected ${tokens[0]}`);
              return result;
            }
      - say: Done.
  - steps:
      - edit:
          path: calculator.mjs
          old: |2
              function sum() {
                let value = operand();
                while (tokens[0] === "+" || tokens[0] === "-") value += tokens.shift() === "+" ? operand() : -operand();
          new: |2
              function product() {
                let value = operand();
                while (tokens[0] === "*" || tokens[0] === "/") {
                  const [operator, right] = [tokens.shift(), operand()];
                  if (operator === "/" && right === 0) throw new Error("Division by zero");
                  value = operator === "*" ? value * right : value / right;
                }
                return value;
              }

              function sum() {
                let value = product();
                while (tokens[0] === "+" || tokens[0] === "-") value += tokens.shift() === "+" ? product() : -product();
      - say: Done.
  - steps:
      - edit: { path: calculator.mjs, old: '/\d+|\S/g', new: '/\d+(?:\.\d+)?|\S/g' }
      - edit:
          path: calculator.mjs
          old: |2
                if (/^\d/.test(token)) return Number(token);
          new: |2
                if (/^\d/.test(token)) return Number(token);
                if (token === "-") return -operand();
                if (token === "(") {
                  const value = sum();
                  if (tokens.shift() !== ")") throw new Error("Expected a closing bracket");
                  return value;
                }
      - say: Done.
  - steps:
      - edit: { path: calculator.mjs, old: evaluate(text), new: "evaluate(text, variables = {})" }
      - edit: { path: calculator.mjs, old: '|\S/g', new: '|[A-Za-z]+|\S/g' }
      - edit:
          path: calculator.mjs
          old: |2
                if (token === "(") {
          new: |2
                if (/^[A-Za-z]+$/.test(token)) {
                  if (!Object.hasOwn(variables, token)) throw new Error(`Unknown variable ${token}`);
                  return variables[token];
                }
                if (token === "(") {
      - say: Done.
  - steps:
      - edit: { path: calculator.mjs, old: "    if (token === \"-\") return -operand();\n", new: "" }
      - edit:
          path: calculator.mjs
          old: |2
              function product() {
                let value = operand();
          new: |2
              function power() {
                if (tokens[0] === "-") return tokens.shift() && -power();
                const base = operand();
                return tokens[0] === "^" ? tokens.shift() && base ** power() : base;
              }

              function product() {
                let value = power();
      - edit: { path: calculator.mjs, old: "[tokens.shift(), operand()]", new: "[tokens.shift(), power()]" }
      - say: Done.
