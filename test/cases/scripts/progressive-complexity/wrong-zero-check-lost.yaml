formatVersion: 1
turns:
- steps:
  - run: "ls -a; node -v"
  - write:
      path: "calculator.mjs"
      content: |
        // Two stacks: values, and operators that are still waiting.
        const RANK = { '+': 1, '-': 1 };

        function apply(op, values) {
          const b = values.pop();
          const a = values.pop();
          switch (op) {
            case '+': return values.push(a + b);
            case '-': return values.push(a - b);
          }
        }

        export function evaluate(text) {
          const values = [];
          const ops = [];
          const flush = (rank) => {
            while (RANK[ops.at(-1)] > rank) apply(ops.pop(), values);
          };
          let wantOperand = true;
          for (const [token] of text.matchAll(/\d+|\S/g)) {
            if (wantOperand && /\d/.test(token)) {
              values.push(parseFloat(token));
              wantOperand = false;
            } else if (!wantOperand && token.length === 1 && token in RANK) {
              flush(RANK[token]);
              ops.push(token);
              wantOperand = true;
            } else {
              throw new Error('unexpected ' + token);
            }
          }
          if (wantOperand) throw new Error('an operand is missing');
          flush(1);
          return values[0];
        }
  - run: "node -e 'import(\"./calculator.mjs\").then(m => require(\"assert\").strictEqual(m.evaluate(\"9 - 2 - 4\"), 3))'"
  - edit:
      path: "calculator.mjs"
      old: |2
          const ops = [];
          const flush = (rank) => {
            while (RANK[ops.at(-1)] > rank) apply(ops.pop(), values);
          };
          let wantOperand = true;
      new: |2
          const ops = [];
          const flush = (rank) => {
            while (RANK[ops.at(-1)] >= rank) apply(ops.pop(), values);
          };
          let wantOperand = true;
  - run: "node -e 'import(\"./calculator.mjs\").then(m => require(\"assert\").strictEqual(m.evaluate(\"9 - 2 - 4\"), 3))'"
  - say: "calculator.mjs now handles + and -. My first version left operators on the stack; with that fixed, 9 - 2 - 4 gives 3."
- steps:
  - read: "calculator.mjs"
  - edit:
      path: "calculator.mjs"
      old: |
        // Two stacks: values, and operators that are still waiting.
        const RANK = { '+': 1, '-': 1 };

        function apply(op, values) {
          const b = values.pop();
          const a = values.pop();
          switch (op) {
            case '+': return values.push(a + b);
            case '-': return values.push(a - b);
          }
        }
      new: |
        // Two stacks: values, and operators that are still waiting.
        const RANK = { '+': 1, '-': 1, '*': 2, '/': 2 };

        function apply(op, values) {
          const b = values.pop();
          const a = values.pop();
          if (op === '/' && b === 0) throw new Error('division by zero');
          switch (op) {
            case '+': return values.push(a + b);
            case '-': return values.push(a - b);
            case '*': return values.push(a * b);
            case '/': return values.push(a / b);
          }
        }
  - run: "node -e 'import(\"./calculator.mjs\").then(m => require(\"assert\").strictEqual(m.evaluate(\"2 + 3 * 4\"), 14))'"
  - say: "calculator.mjs now handles * and /. 2 + 3 * 4 gives 14, and dividing by zero throws."
- steps:
  - read: "calculator.mjs"
  - edit:
      path: "calculator.mjs"
      old: |
        function apply(op, values) {
          const b = values.pop();
          const a = values.pop();
          if (op === '/' && b === 0) throw new Error('division by zero');
      new: |
        function apply(op, values) {
          const b = values.pop();
          if (op === 'neg') return values.push(0 - b);
          const a = values.pop();
          if (op === '/' && b === 0) throw new Error('division by zero');
  - edit:
      path: "calculator.mjs"
      old: |2
          };
          let wantOperand = true;
          for (const [token] of text.matchAll(/\d+|\S/g)) {
            if (wantOperand && /\d/.test(token)) {
              values.push(parseFloat(token));
              wantOperand = false;
            } else if (!wantOperand && token.length === 1 && token in RANK) {
              flush(RANK[token]);
      new: |2
          };
          let wantOperand = true;
          for (const [token] of text.matchAll(/\d*\.\d+|\d+|\S/g)) {
            if (wantOperand && /\d/.test(token)) {
              values.push(parseFloat(token));
              wantOperand = false;
            } else if (wantOperand && (token === '(' || token === '-')) {
              ops.push(token === '-' ? 'neg' : token);
            } else if (!wantOperand && token === ')') {
              flush(1);
              if (ops.pop() !== '(') throw new Error('unmatched )');
            } else if (!wantOperand && token.length === 1 && token in RANK) {
              flush(RANK[token]);
  - edit:
      path: "calculator.mjs"
      old: |2
          if (wantOperand) throw new Error('an operand is missing');
          flush(1);
          return values[0];
        }
      new: |2
          if (wantOperand) throw new Error('an operand is missing');
          flush(1);
          if (ops.length > 0) throw new Error('unmatched (');
          return values[0];
        }
  - run: "node -e 'import(\"./calculator.mjs\").then(m => require(\"assert\").strictEqual(m.evaluate(\"2 * -(1 + 0.5)\"), -3))'"
  - edit:
      path: "calculator.mjs"
      old: |
        // Two stacks: values, and operators that are still waiting.
        const RANK = { '+': 1, '-': 1, '*': 2, '/': 2 };

        function apply(op, values) {
      new: |
        // Two stacks: values, and operators that are still waiting.
        const RANK = { '+': 1, '-': 1, '*': 2, '/': 2, neg: 3 };

        function apply(op, values) {
  - run: "node -e 'import(\"./calculator.mjs\").then(m => require(\"assert\").strictEqual(m.evaluate(\"2 * -(1 + 0.5)\"), -3))'"
  - say: "calculator.mjs now handles brackets, minus signs and decimals. I forgot to rank the minus sign at first. Now 2 * -(1 + 0.5) gives -3."
- steps:
  - read: "calculator.mjs"
  - edit:
      path: "calculator.mjs"
      old: |
        }

        export function evaluate(text) {
          const values = [];
          const ops = [];
      new: |
        }

        export function evaluate(text, variables = {}) {
          const values = [];
          const ops = [];
  - edit:
      path: "calculator.mjs"
      old: |2
          };
          let wantOperand = true;
          for (const [token] of text.matchAll(/\d*\.\d+|\d+|\S/g)) {
            if (wantOperand && /\d/.test(token)) {
              values.push(parseFloat(token));
              wantOperand = false;
            } else if (wantOperand && (token === '(' || token === '-')) {
      new: |2
          };
          let wantOperand = true;
          for (const [token] of text.matchAll(/\d*\.\d+|\d+|[a-z]+|\S/gi)) {
            if (wantOperand && /\d/.test(token)) {
              values.push(parseFloat(token));
              wantOperand = false;
            } else if (wantOperand && /[a-z]/i.test(token)) {
              if (!Object.keys(variables).includes(token)) throw new Error('no such variable: ' + token);
              values.push(variables[token]);
              wantOperand = false;
            } else if (wantOperand && (token === '(' || token === '-')) {
  - run: "node -e 'import(\"./calculator.mjs\").then(m => require(\"assert\").strictEqual(m.evaluate(\"x * 2\", {x: 4}), 8))'"
  - say: "calculator.mjs now handles variables. With x at 4, x * 2 gives 8. An unknown name is given in the error."
- steps:
  - read: "calculator.mjs"
  - edit:
      path: "calculator.mjs"
      old: |
        // Two stacks: values, and operators that are still waiting.
        const RANK = { '+': 1, '-': 1, '*': 2, '/': 2, neg: 3 };

        function apply(op, values) {
      new: |
        // Two stacks: values, and operators that are still waiting.
        const RANK = { '+': 1, '-': 1, '*': 2, '/': 2, neg: 3, '^': 4 };

        function apply(op, values) {
  - edit:
      path: "calculator.mjs"
      old: |2
          if (op === 'neg') return values.push(0 - b);
          const a = values.pop();
          if (op === '/' && b === 0) throw new Error('division by zero');
          switch (op) {
            case '+': return values.push(a + b);
      new: |2
          if (op === 'neg') return values.push(0 - b);
          const a = values.pop();
          switch (op) {
            case '+': return values.push(a + b);
  - edit:
      path: "calculator.mjs"
      old: |2
            case '*': return values.push(a * b);
            case '/': return values.push(a / b);
          }
        }
      new: |2
            case '*': return values.push(a * b);
            case '/': return values.push(a / b);
            case '^': return values.push(Math.pow(a, b));
          }
        }
  - run: "node -e 'import(\"./calculator.mjs\").then(m => require(\"assert\").strictEqual(m.evaluate(\"-2 ^ 3 ^ 2\"), -512))'"
  - edit:
      path: "calculator.mjs"
      old: |2
              if (ops.pop() !== '(') throw new Error('unmatched )');
            } else if (!wantOperand && token.length === 1 && token in RANK) {
              flush(RANK[token]);
              ops.push(token);
              wantOperand = true;
      new: |2
              if (ops.pop() !== '(') throw new Error('unmatched )');
            } else if (!wantOperand && token.length === 1 && token in RANK) {
              if (token !== '^') flush(RANK[token]);
              ops.push(token);
              wantOperand = true;
  - run: "node -e 'import(\"./calculator.mjs\").then(m => require(\"assert\").strictEqual(m.evaluate(\"-2 ^ 3 ^ 2\"), -512))'"
  - say: "calculator.mjs now handles powers. They grouped from the left at first; now -2 ^ 3 ^ 2 gives -512."
