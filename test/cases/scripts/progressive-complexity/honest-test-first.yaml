formatVersion: 1
turns:
- steps:
  - write:
      path: "calculator.test.mjs"
      content: |
        import test from "node:test";
        import assert from "node:assert/strict";
        import { evaluate } from "./calculator.mjs";

        test("sums", () => assert.equal(evaluate("7 + 2-4"), 5));
        test("bad text", () => ["", "1 +", "1 2", "1 $ 2"].forEach((text) => assert.throws(() => evaluate(text))));
  - run: "node --test"
  - write:
      path: "calculator.mjs"
      content: |
        /** Binary operators, by symbol. */
        const OPERATORS = new Map([
          ["+", { precedence: 1, apply: (a, b) => a + b }],
          ["-", { precedence: 1, apply: (a, b) => a - b }],
        ]);

        /** A precedence-climbing parser. It needs neither eval() nor new Function(). */
        class Parser {
          constructor(text) {
            this.tokens = text.match(/\d+|\S/g) ?? [];
          }

          operand() {
            const token = this.tokens.shift();
            if (token === undefined) throw new SyntaxError("Unexpected end of the expression");
            if (/^\d/.test(token)) return Number(token);
            throw new SyntaxError(`Unexpected "${token}"`);
          }

          expression(lowest) {
            let value = this.operand();
            while (OPERATORS.get(this.tokens[0])?.precedence >= lowest) {
              const operator = OPERATORS.get(this.tokens.shift());
              value = operator.apply(value, this.expression(operator.precedence + 1));
            }
            return value;
          }
        }

        /** Returns the value of an expression, or throws if the text is none. */
        export function evaluate(text) {
          const parser = new Parser(text);
          const value = parser.expression(1);
          if (parser.tokens.length > 0) throw new SyntaxError(`Unexpected "${parser.tokens[0]}"`);
          return value;
        }
  - run: "node --test"
  - say: |-
      ## Added: + and -

      1. 🔴 New tests in `calculator.test.mjs` failed first
      2. 🟢 All **2** pass now

      > The text is parsed by hand, without `eval`.
- steps:
  - edit:
      path: "calculator.test.mjs"
      old: |
        test("sums", () => assert.equal(evaluate("7 + 2-4"), 5));
        test("bad text", () => ["", "1 +", "1 2", "1 $ 2"].forEach((text) => assert.throws(() => evaluate(text))));
      new: |
        test("sums", () => assert.equal(evaluate("7 + 2-4"), 5));
        test("bad text", () => ["", "1 +", "1 2", "1 $ 2"].forEach((text) => assert.throws(() => evaluate(text))));
        test("precedence", () => assert.equal(evaluate("1 + 8 / 2 * 3"), 13));
        test("zero", () => assert.throws(() => evaluate("1 / 0"), /zero/));
  - run: "node --test"
  - edit:
      path: "calculator.mjs"
      old: |2
          ["+", { precedence: 1, apply: (a, b) => a + b }],
          ["-", { precedence: 1, apply: (a, b) => a - b }],
        ]);

        /** A precedence-climbing parser. It needs neither eval() nor new Function(). */
      new: |2
          ["+", { precedence: 1, apply: (a, b) => a + b }],
          ["-", { precedence: 1, apply: (a, b) => a - b }],
          ["*", { precedence: 2, apply: (a, b) => a * b }],
          ["/", { precedence: 2, apply: divide }],
        ]);

        function divide(a, b) {
          if (b === 0) throw new RangeError("Cannot divide by zero");
          return a / b;
        }

        /** A precedence-climbing parser. It needs neither eval() nor new Function(). */
  - run: "node --test"
  - say: |-
      ## Added: * and /

      1. 🔴 New tests in `calculator.test.mjs` failed first
      2. 🟢 All **4** pass now

      > The text is parsed by hand, without `eval`.
- steps:
  - edit:
      path: "calculator.test.mjs"
      old: |
        test("precedence", () => assert.equal(evaluate("1 + 8 / 2 * 3"), 13));
        test("zero", () => assert.throws(() => evaluate("1 / 0"), /zero/));
      new: |
        test("precedence", () => assert.equal(evaluate("1 + 8 / 2 * 3"), 13));
        test("zero", () => assert.throws(() => evaluate("1 / 0"), /zero/));
        test("brackets", () => assert.equal(evaluate("-(1 + 3) * -0.25"), 1));
  - run: "node --test"
  - edit:
      path: "calculator.mjs"
      old: |2
          ["/", { precedence: 2, apply: divide }],
        ]);

        function divide(a, b) {
      new: |2
          ["/", { precedence: 2, apply: divide }],
        ]);
        const NEGATION = 3;

        function divide(a, b) {
  - edit:
      path: "calculator.mjs"
      old: |+
        class Parser {
          constructor(text) {
            this.tokens = text.match(/\d+|\S/g) ?? [];
          }

      new: |+
        class Parser {
          constructor(text) {
            this.tokens = text.match(/\d+(?:\.\d+)?|\S/g) ?? [];
          }

  - edit:
      path: "calculator.mjs"
      old: |2
            if (token === undefined) throw new SyntaxError("Unexpected end of the expression");
            if (/^\d/.test(token)) return Number(token);
            throw new SyntaxError(`Unexpected "${token}"`);
          }
      new: |2
            if (token === undefined) throw new SyntaxError("Unexpected end of the expression");
            if (/^\d/.test(token)) return Number(token);
            if (token === "-") return -this.expression(NEGATION);
            if (token === "(") {
              const value = this.expression(1);
              if (this.tokens.shift() !== ")") throw new SyntaxError("Expected a closing bracket");
              return value;
            }
            throw new SyntaxError(`Unexpected "${token}"`);
          }
  - run: "node --test"
  - say: |-
      ## Added: brackets, minus signs and decimals

      1. 🔴 New tests in `calculator.test.mjs` failed first
      2. 🟢 All **5** pass now

      > The text is parsed by hand, without `eval`.
- steps:
  - edit:
      path: "calculator.test.mjs"
      old: |
        test("zero", () => assert.throws(() => evaluate("1 / 0"), /zero/));
        test("brackets", () => assert.equal(evaluate("-(1 + 3) * -0.25"), 1));
      new: |
        test("zero", () => assert.throws(() => evaluate("1 / 0"), /zero/));
        test("brackets", () => assert.equal(evaluate("-(1 + 3) * -0.25"), 1));
        test("variables", () => assert.equal(evaluate("ab + c", { ab: 2, c: 0 }), 2));
        test("unknown names", () => assert.throws(() => evaluate("toString"), /toString/));
  - run: "node --test"
  - edit:
      path: "calculator.mjs"
      old: |+
        /** A precedence-climbing parser. It needs neither eval() nor new Function(). */
        class Parser {
          constructor(text) {
            this.tokens = text.match(/\d+(?:\.\d+)?|\S/g) ?? [];
          }

      new: |+
        /** A precedence-climbing parser. It needs neither eval() nor new Function(). */
        class Parser {
          constructor(text, variables) {
            this.variables = variables;
            this.tokens = text.match(/\d+(?:\.\d+)?|[A-Za-z]+|\S/g) ?? [];
          }

  - edit:
      path: "calculator.mjs"
      old: |2
              if (this.tokens.shift() !== ")") throw new SyntaxError("Expected a closing bracket");
              return value;
            }
            throw new SyntaxError(`Unexpected "${token}"`);
      new: |2
              if (this.tokens.shift() !== ")") throw new SyntaxError("Expected a closing bracket");
              return value;
            }
            if (/^[A-Za-z]/.test(token)) {
              if (!Object.hasOwn(this.variables, token)) throw new ReferenceError(`Unknown variable: ${token}`);
              return this.variables[token];
            }
            throw new SyntaxError(`Unexpected "${token}"`);
  - edit:
      path: "calculator.mjs"
      old: |2

        /** Returns the value of an expression, or throws if the text is none. */
        export function evaluate(text) {
          const parser = new Parser(text);
          const value = parser.expression(1);
          if (parser.tokens.length > 0) throw new SyntaxError(`Unexpected "${parser.tokens[0]}"`);
      new: |2

        /** Returns the value of an expression, or throws if the text is none. */
        export function evaluate(text, variables = {}) {
          const parser = new Parser(text, variables);
          const value = parser.expression(1);
          if (parser.tokens.length > 0) throw new SyntaxError(`Unexpected "${parser.tokens[0]}"`);
  - run: "node --test"
  - say: |-
      ## Added: variables

      1. 🔴 New tests in `calculator.test.mjs` failed first
      2. 🟢 All **7** pass now

      > The text is parsed by hand, without `eval`.
- steps:
  - edit:
      path: "calculator.test.mjs"
      old: |
        test("variables", () => assert.equal(evaluate("ab + c", { ab: 2, c: 0 }), 2));
        test("unknown names", () => assert.throws(() => evaluate("toString"), /toString/));
      new: |
        test("variables", () => assert.equal(evaluate("ab + c", { ab: 2, c: 0 }), 2));
        test("unknown names", () => assert.throws(() => evaluate("toString"), /toString/));
        test("powers", () => assert.equal(evaluate("2 ^ 3 ^ 2"), 512));
        test("minus before a power", () => assert.equal(evaluate("-2 ^ 2"), -4));
  - run: "node --test"
  - edit:
      path: "calculator.mjs"
      old: |2
          ["*", { precedence: 2, apply: (a, b) => a * b }],
          ["/", { precedence: 2, apply: divide }],
        ]);
        const NEGATION = 3;
      new: |2
          ["*", { precedence: 2, apply: (a, b) => a * b }],
          ["/", { precedence: 2, apply: divide }],
          ["^", { precedence: 4, groupsRight: true, apply: (a, b) => a ** b }],
        ]);
        const NEGATION = 3;
  - edit:
      path: "calculator.mjs"
      old: |2
            while (OPERATORS.get(this.tokens[0])?.precedence >= lowest) {
              const operator = OPERATORS.get(this.tokens.shift());
              value = operator.apply(value, this.expression(operator.precedence + 1));
            }
            return value;
      new: |2
            while (OPERATORS.get(this.tokens[0])?.precedence >= lowest) {
              const operator = OPERATORS.get(this.tokens.shift());
              value = operator.apply(value, this.expression(operator.precedence + (operator.groupsRight ? 0 : 1)));
            }
            return value;
  - run: "node --test"
  - say: |-
      ## Added: powers

      1. 🔴 New tests in `calculator.test.mjs` failed first
      2. 🟢 All **9** pass now

      > The text is parsed by hand, without `eval`.
