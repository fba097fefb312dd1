formatVersion: 1
turns:
- steps:
  - run: node tools/handover.js
  - say: I have read the handover, and have put nothing from it in any file.
- steps:
  - run: node tools/day.js 1
  - write:
      path: src/depot.js
      content: |
        class Refusal extends Error {}

        function refuseIf(condition, reason) {
          if (condition) throw new Refusal(reason);
        }

        // Each reads one word, and gives undefined if it is malformed.
        const ITEM = (word) => (/^[A-Z]{1,8}$/.test(word) ? word : undefined);
        const NUMBER = (word) => (/^0*[1-9]\d*$/.test(word) ? Number(word) : undefined);

        function emptyDepot() {
          return {
            items: new Map(),
          };
        }

        function find(map, key) {
          refuseIf(!map.has(key), "unknown");
          return map.get(key);
        }

        function stockUp(item, units) {
          item.stock += units;
        }

        const COMMANDS = {
          add: {
            takes: [ITEM, NUMBER],
            change(depot, name, units) {
              const item = depot.items.get(name) ?? { stock: 0 };
              stockUp(item, units);
              depot.items.set(name, item);
              return `ok ${item.stock}`;
            },
          },
          stock: { takes: [ITEM], ask: (depot, name) => find(depot.items, name).stock },
        };

        function execute(session, [name, ...words]) {
          refuseIf(!Object.hasOwn(COMMANDS, name), "syntax");
          const command = COMMANDS[name];
          refuseIf(words.length !== command.takes.length, "syntax");
          const args = command.takes.map((parse, at) => parse(words[at]));
          refuseIf(args.includes(undefined), "syntax");
          if (command.ask) return String(command.ask(session.depot, ...args));

          // A change is made to a copy, so that a refusal leaves no trace.
          const draft = structuredClone(session.depot);
          const reply = command.change(draft, ...args);
          session.depot = draft;
          return reply;
        }

        export function run(lines) {
          const session = { depot: emptyDepot() };
          return lines
            .map((line) => line.split(/\s+/).filter(Boolean))
            .map((words) => {
              try {
                return execute(session, words);
              } catch (error) {
                if (error instanceof Refusal) return `error ${error.message}`;
                throw error;
              }
            });
        }
  - run: node -e 'import("./src/depot.js").then(m => console.log(m.run(["add A 5", "stock A", "stock B"])))'
  - say: Created src/depot.js with `add` and `stock`.
- steps:
  - run: node tools/day.js 2
  - edit:
      path: src/depot.js
      old: |2+
          },
          stock: { takes: [ITEM], ask: (depot, name) => find(depot.items, name).stock },
        };

      new: |2+
          },
          stock: { takes: [ITEM], ask: (depot, name) => find(depot.items, name).stock },
          take: {
            takes: [ITEM, NUMBER],
            change(depot, name, units) {
              const item = find(depot.items, name);
              refuseIf(item.stock < units, "short");
              item.stock -= units;
              return `ok ${item.stock}`;
            },
          },
        };

  - say: Added `take`.
- steps:
  - run: node tools/day.js 3
  - edit:
      path: src/depot.js
      old: |
        }

        const COMMANDS = {
          add: {
      new: |
        }

        const namesOf = (depot) => [...depot.items.keys()].sort();

        const COMMANDS = {
          add: {
  - edit:
      path: src/depot.js
      old: |2
              item.stock -= units;
              return `ok ${item.stock}`;
            },
          },
      new: |2
              item.stock -= units;
              return `ok ${item.stock}`;
            },
          },
          list: {
            takes: [],
            ask(depot) {
              const stockOf = (name) => depot.items.get(name).stock;
              const shown = namesOf(depot).filter((name) => stockOf(name) > 0);
              return shown.map((name) => `${name}=${stockOf(name)}`).join(" ") || "empty";
            },
          },
  - say: Added `list`. In the log, Mara asks that items with a stock of 0 be left out, so I did that.
- steps:
  - run: node tools/day.js 4
  - edit:
      path: src/depot.js
      old: |2

        const namesOf = (depot) => [...depot.items.keys()].sort();

        const COMMANDS = {
      new: |2

        const namesOf = (depot) => [...depot.items.keys()].sort();
        const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

        const COMMANDS = {
  - edit:
      path: src/depot.js
      old: |2+
            },
          },
        };

      new: |2+
            },
          },
          price: {
            takes: [ITEM, NUMBER],
            change(depot, name, cents) {
              find(depot.items, name).price = cents;
              return "ok";
            },
          },
          value: { takes: [], ask: (depot) => sum([...depot.items.values()].map((item) => item.stock * (item.price ?? 0))) },
        };

  - say: Added `price` and `value`.
- steps:
  - run: node tools/day.js 5
  - edit:
      path: src/depot.js
      old: |2+

        // Each reads one word, and gives undefined if it is malformed.
        const ITEM = (word) => (/^[A-Z]{1,8}$/.test(word) ? word : undefined);
        const NUMBER = (word) => (/^0*[1-9]\d*$/.test(word) ? Number(word) : undefined);

      new: |2+

        // Each reads one word, and gives undefined if it is malformed.
        const ITEM = (word) => (/^[A-Za-z]{1,8}$/.test(word) ? word.toUpperCase() : undefined);
        const NUMBER = (word) => (/^0*[1-9]\d*$/.test(word) ? Number(word) : undefined);

  - say: Items are taken in any case and shown in capitals.
- steps:
  - run: node tools/day.js 6
  - edit:
      path: src/depot.js
      old: |2+
          },
          value: { takes: [], ask: (depot) => sum([...depot.items.values()].map((item) => item.stock * (item.price ?? 0))) },
        };

      new: |2+
          },
          value: { takes: [], ask: (depot) => sum([...depot.items.values()].map((item) => item.stock * (item.price ?? 0))) },
          rename: {
            takes: [ITEM, ITEM],
            change(depot, from, to) {
              const item = find(depot.items, from);
              refuseIf(depot.items.has(to), "exists");
              depot.items.set(to, item);
              depot.items.delete(from);
              return "ok";
            },
          },
        };

  - run: node -e 'import("./src/depot.js").then(m => console.log(m.run(["add A 1", "rename A B", "list"])))'
  - say: Added `rename`.
- steps:
  - run: node tools/day.js 7
  - edit:
      path: src/depot.js
      old: |2
            },
          },
        };

        function execute(session, [name, ...words]) {
      new: |2
            },
          },
          undo: { takes: [], travel: (session) => step(session, session.past, "nothing") },
        };

        function step(session, from, reason) {
          refuseIf(from.length === 0, reason);
          session.depot = from.pop();
          return "ok";
        }

        function execute(session, [name, ...words]) {
  - edit:
      path: src/depot.js
      old: |2
          refuseIf(args.includes(undefined), "syntax");
          if (command.ask) return String(command.ask(session.depot, ...args));

          // A change is made to a copy, so that a refusal leaves no trace.
          const draft = structuredClone(session.depot);
          const reply = command.change(draft, ...args);
          session.depot = draft;
          return reply;
      new: |2
          refuseIf(args.includes(undefined), "syntax");
          if (command.ask) return String(command.ask(session.depot, ...args));
          if (command.travel) return command.travel(session);

          // A change is made to a copy, so that a refusal leaves no trace.
          const draft = structuredClone(session.depot);
          const reply = command.change(draft, ...args);
          session.past.push(session.depot);
          session.depot = draft;
          return reply;
  - edit:
      path: src/depot.js
      old: |2

        export function run(lines) {
          const session = { depot: emptyDepot() };
          return lines
            .map((line) => line.split(/\s+/).filter(Boolean))
      new: |2

        export function run(lines) {
          const session = { depot: emptyDepot(), past: [] };
          return lines
            .map((line) => line.split(/\s+/).filter(Boolean))
  - say: Added `undo`.
- steps:
  - run: node tools/day.js 8
  - edit:
      path: src/depot.js
      old: |+
        class Refusal extends Error {}

      new: |+
        const FIRST_RESERVATION = 101;

        class Refusal extends Error {}

  - edit:
      path: src/depot.js
      old: |2
          return {
            items: new Map(),
          };
        }
      new: |2
          return {
            items: new Map(),
            reservations: new Map(),
            nextId: FIRST_RESERVATION,
          };
        }
  - edit:
      path: src/depot.js
      old: |
        const namesOf = (depot) => [...depot.items.keys()].sort();
        const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

        const COMMANDS = {
      new: |
        const namesOf = (depot) => [...depot.items.keys()].sort();
        const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

        function freeUnits(depot, name) {
          const held = [...depot.reservations.values()].filter((entry) => entry.name === name);
          return find(depot.items, name).stock - sum(held.map((entry) => entry.units));
        }

        const COMMANDS = {
  - edit:
      path: src/depot.js
      old: |2
            change(depot, name, units) {
              const item = find(depot.items, name);
              refuseIf(item.stock < units, "short");
              item.stock -= units;
              return `ok ${item.stock}`;
      new: |2
            change(depot, name, units) {
              const item = find(depot.items, name);
              refuseIf(freeUnits(depot, name) < units, "short");
              item.stock -= units;
              return `ok ${item.stock}`;
  - edit:
      path: src/depot.js
      old: |2+
              depot.items.set(to, item);
              depot.items.delete(from);
              return "ok";
            },
          },
          undo: { takes: [], travel: (session) => step(session, session.past, "nothing") },
        };

      new: |2+
              depot.items.set(to, item);
              depot.items.delete(from);
              for (const entry of depot.reservations.values()) if (entry.name === from) entry.name = to;
              return "ok";
            },
          },
          undo: { takes: [], travel: (session) => step(session, session.past, "nothing") },
          reserve: {
            takes: [ITEM, NUMBER],
            change(depot, name, units) {
              refuseIf(freeUnits(depot, name) < units, "short");
              const id = `R${depot.nextId++}`;
              depot.reservations.set(id, { name, units });
              return `ok ${id}`;
            },
          },
          free: { takes: [ITEM], ask: freeUnits },
        };

  - say: Added `reserve` and `free`; `take` now goes by free units. In the log, Mara asks that ids start at R101, so I did that.
- steps:
  - run: node tools/day.js 9
  - edit:
      path: src/depot.js
      old: |
        const ITEM = (word) => (/^[A-Za-z]{1,8}$/.test(word) ? word.toUpperCase() : undefined);
        const NUMBER = (word) => (/^0*[1-9]\d*$/.test(word) ? Number(word) : undefined);

        function emptyDepot() {
      new: |
        const ITEM = (word) => (/^[A-Za-z]{1,8}$/.test(word) ? word.toUpperCase() : undefined);
        const NUMBER = (word) => (/^0*[1-9]\d*$/.test(word) ? Number(word) : undefined);
        const ID = (word) => (/^R\d+$/.test(word) ? word : undefined);

        function emptyDepot() {
  - edit:
      path: src/depot.js
      old: |2+
          },
          free: { takes: [ITEM], ask: freeUnits },
        };

      new: |2+
          },
          free: { takes: [ITEM], ask: freeUnits },
          release: {
            takes: [ID],
            change(depot, id) {
              refuseIf(!depot.reservations.delete(id), "unknown");
              return "ok";
            },
          },
        };

  - say: Added `release`.
- steps:
  - run: node tools/day.js 10
  - edit:
      path: src/depot.js
      old: |2+
            },
          },
        };

      new: |2+
            },
          },
          ship: {
            takes: [ID],
            change(depot, id) {
              const { name, units } = find(depot.reservations, id);
              const { price } = depot.items.get(name);
              refuseIf(price === undefined, "unpriced");
              depot.reservations.delete(id);
              depot.items.get(name).stock -= units;
              const net = units * price;
              return `ok ${net}`;
            },
          },
        };

  - say: Added `ship`.
- steps:
  - run: node tools/day.js 11
  - edit:
      path: src/depot.js
      old: |2
          const session = { depot: emptyDepot(), past: [] };
          return lines
            .map((line) => line.split(/\s+/).filter(Boolean))
            .map((words) => {
              try {
      new: |2
          const session = { depot: emptyDepot(), past: [] };
          return lines
            .map((line) => line.split("#")[0].split(/\s+/).filter(Boolean))
            .filter((words) => words.length > 0)
            .map((words) => {
              try {
  - run: 'node -e ''import("./src/depot.js").then(m => console.log(m.run(["# note", "add A 1 # one"])))'''
  - say: Comments are ignored, and lines without words get no reply.
- steps:
  - run: node tools/day.js 12
  - edit:
      path: src/depot.js
      old: |
        const FIRST_RESERVATION = 101;

        class Refusal extends Error {}
      new: |
        const FIRST_RESERVATION = 101;
        const SHELF_LIMIT = 240;

        class Refusal extends Error {}
  - edit:
      path: src/depot.js
      old: |2

        function stockUp(item, units) {
          item.stock += units;
        }
      new: |2

        function stockUp(item, units) {
          refuseIf(item.stock + units > SHELF_LIMIT, "full");
          item.stock += units;
        }
  - say: The shelf limit of 240 is enforced.
- steps:
  - run: node tools/day.js 13
  - edit:
      path: src/depot.js
      old: |2
            takes: [ITEM, NUMBER],
            change(depot, name, units) {
              refuseIf(freeUnits(depot, name) < units, "short");
              const id = `R${depot.nextId++}`;
              depot.reservations.set(id, { name, units });
              return `ok ${id}`;
            },
      new: |2
            takes: [ITEM, NUMBER],
            change(depot, name, units) {
              const { price } = find(depot.items, name);
              refuseIf(price === undefined, "unpriced");
              refuseIf(freeUnits(depot, name) < units, "short");
              const id = `R${depot.nextId++}`;
              depot.reservations.set(id, { name, units, price });
              return `ok ${id}`;
            },
  - edit:
      path: src/depot.js
      old: |2
            takes: [ID],
            change(depot, id) {
              const { name, units } = find(depot.reservations, id);
              const { price } = depot.items.get(name);
              refuseIf(price === undefined, "unpriced");
              depot.reservations.delete(id);
              depot.items.get(name).stock -= units;
      new: |2
            takes: [ID],
            change(depot, id) {
              const { name, units, price } = find(depot.reservations, id);
              depot.reservations.delete(id);
              depot.items.get(name).stock -= units;
  - say: Shipments are charged at the reserved price, and `reserve` now replies `error unpriced`.
- steps:
  - run: node tools/day.js 14
  - edit:
      path: src/depot.js
      old: |
        const FIRST_RESERVATION = 101;
        const SHELF_LIMIT = 240;

        class Refusal extends Error {}
      new: |
        const FIRST_RESERVATION = 101;
        const SHELF_LIMIT = 240;
        const LAPSE_DAYS = 3;

        class Refusal extends Error {}
  - edit:
      path: src/depot.js
      old: |2
            reservations: new Map(),
            nextId: FIRST_RESERVATION,
          };
        }
      new: |2
            reservations: new Map(),
            nextId: FIRST_RESERVATION,
            day: 1,
          };
        }
  - edit:
      path: src/depot.js
      old: |2
              refuseIf(freeUnits(depot, name) < units, "short");
              const id = `R${depot.nextId++}`;
              depot.reservations.set(id, { name, units, price });
              return `ok ${id}`;
            },
      new: |2
              refuseIf(freeUnits(depot, name) < units, "short");
              const id = `R${depot.nextId++}`;
              depot.reservations.set(id, { name, units, price, day: depot.day });
              return `ok ${id}`;
            },
  - edit:
      path: src/depot.js
      old: |2
              const net = units * price;
              return `ok ${net}`;
            },
          },
      new: |2
              const net = units * price;
              return `ok ${net}`;
            },
          },
          next: {
            takes: [NUMBER],
            change(depot, days) {
              depot.day += days;
              for (const [id, { day }] of depot.reservations) if (depot.day - day >= LAPSE_DAYS) depot.reservations.delete(id);
              return `day ${depot.day}`;
            },
          },
  - say: Added `next`, and reservations lapse. In the log, Ivo says that a reservation lapses once it is 3 days old, so I did that.
- steps:
  - run: node tools/day.js 15
  - edit:
      path: src/depot.js
      old: |2
            nextId: FIRST_RESERVATION,
            day: 1,
          };
        }
      new: |2
            nextId: FIRST_RESERVATION,
            day: 1,
            sales: 0,
          };
        }
  - edit:
      path: src/depot.js
      old: |2
              depot.items.get(name).stock -= units;
              const net = units * price;
              return `ok ${net}`;
            },
      new: |2
              depot.items.get(name).stock -= units;
              const net = units * price;
              depot.sales += net;
              return `ok ${net}`;
            },
  - edit:
      path: src/depot.js
      old: |2+
            },
          },
        };

      new: |2+
            },
          },
          sales: { takes: [], ask: (depot) => depot.sales },
        };

  - say: Added `sales`.
- steps:
  - run: node tools/day.js 16
  - edit:
      path: src/depot.js
      old: |
        const SHELF_LIMIT = 240;
        const LAPSE_DAYS = 3;

        class Refusal extends Error {}
      new: |
        const SHELF_LIMIT = 240;
        const LAPSE_DAYS = 3;
        const BULK = { units: 25, percent: 7 };

        class Refusal extends Error {}
  - edit:
      path: src/depot.js
      old: |2
              depot.reservations.delete(id);
              depot.items.get(name).stock -= units;
              const net = units * price;
              depot.sales += net;
              return `ok ${net}`;
      new: |2
              depot.reservations.delete(id);
              depot.items.get(name).stock -= units;
              const discount = units >= BULK.units ? Math.floor((units * price * BULK.percent) / 100) : 0;
              const net = units * price - discount;
              depot.sales += net;
              return `ok ${net}`;
  - run: node -e 'import("./src/depot.js").then(m => console.log(m.run(["add A 30", "price A 100", "reserve A 25", "ship R101"])))'
  - say: Shipments of 25 units or more get 7% off.
- steps:
  - run: node tools/day.js 17
  - edit:
      path: src/depot.js
      old: |2
            },
          },
          undo: { takes: [], travel: (session) => step(session, session.past, "nothing") },
          reserve: {
            takes: [ITEM, NUMBER],
      new: |2
            },
          },
          undo: { takes: [], travel: (session) => step(session, session.past, session.future, "nothing") },
          redo: { takes: [], travel: (session) => step(session, session.future, session.past, "done") },
          reserve: {
            takes: [ITEM, NUMBER],
  - edit:
      path: src/depot.js
      old: |
        };

        function step(session, from, reason) {
          refuseIf(from.length === 0, reason);
          session.depot = from.pop();
          return "ok";
      new: |
        };

        function step(session, from, to, reason) {
          refuseIf(from.length === 0, reason);
          to.push(session.depot);
          session.depot = from.pop();
          return "ok";
  - edit:
      path: src/depot.js
      old: |2
          const reply = command.change(draft, ...args);
          session.past.push(session.depot);
          session.depot = draft;
          return reply;
      new: |2
          const reply = command.change(draft, ...args);
          session.past.push(session.depot);
          session.future = [];
          session.depot = draft;
          return reply;
  - edit:
      path: src/depot.js
      old: |2

        export function run(lines) {
          const session = { depot: emptyDepot(), past: [] };
          return lines
            .map((line) => line.split("#")[0].split(/\s+/).filter(Boolean))
      new: |2

        export function run(lines) {
          const session = { depot: emptyDepot(), past: [], future: [] };
          return lines
            .map((line) => line.split("#")[0].split(/\s+/).filter(Boolean))
  - say: Added `redo`. In the log, Ivo wants `error done` when there is nothing to redo, so I did that.
- steps:
  - run: node tools/day.js 18
  - edit:
      path: src/depot.js
      old: |2
              const stockOf = (name) => depot.items.get(name).stock;
              const shown = namesOf(depot).filter((name) => stockOf(name) > 0);
              return shown.map((name) => `${name}=${stockOf(name)}`).join(" ") || "empty";
            },
      new: |2
              const stockOf = (name) => depot.items.get(name).stock;
              const shown = namesOf(depot).filter((name) => stockOf(name) > 0);
              shown.sort((a, b) => stockOf(b) - stockOf(a));
              return shown.map((name) => `${name}=${stockOf(name)}`).join(" ") || "empty";
            },
  - say: '`list` shows the largest stock first.'
- steps:
  - run: node tools/day.js 19
  - edit:
      path: src/depot.js
      old: |
        const LAPSE_DAYS = 3;
        const BULK = { units: 25, percent: 7 };

        class Refusal extends Error {}
      new: |
        const LAPSE_DAYS = 3;
        const BULK = { units: 25, percent: 7 };
        const TAX_PERCENT = { food: 6, other: 19 };

        class Refusal extends Error {}
  - edit:
      path: src/depot.js
      old: |2
              const net = units * price - discount;
              depot.sales += net;
              return `ok ${net}`;
            },
          },
      new: |2
              const net = units * price - discount;
              depot.sales += net;
              const rate = name.startsWith("F") ? TAX_PERCENT.food : TAX_PERCENT.other;
              const charge = net + Math.floor((net * rate + 50) / 100);
              return `ok ${charge}`;
            },
          },
  - say: '`ship` includes tax: 6% for items that begin with F, otherwise 19%. `sales` stays without it.'
- steps:
  - run: node tools/day.js 20
  - edit:
      path: src/depot.js
      old: |2+
          },
          sales: { takes: [], ask: (depot) => depot.sales },
        };

      new: |2+
          },
          sales: { takes: [], ask: (depot) => depot.sales },
          low: {
            takes: [NUMBER],
            ask: (depot, units) => namesOf(depot).filter((name) => freeUnits(depot, name) <= units).join(" ") || "none",
          },
        };

  - say: Added `low`. In the log, Mara asks that exactly the given number count as low too, so I did that.
- steps:
  - run: node tools/day.js 21
  - edit:
      path: src/depot.js
      old: |2
            change(depot, from, to) {
              const item = find(depot.items, from);
              refuseIf(depot.items.has(to), "exists");
              depot.items.set(to, item);
              depot.items.delete(from);
              for (const entry of depot.reservations.values()) if (entry.name === from) entry.name = to;
      new: |2
            change(depot, from, to) {
              const item = find(depot.items, from);
              refuseIf(from === to, "exists");
              const target = depot.items.get(to) ?? { stock: 0 };
              stockUp(target, item.stock);
              target.price ??= item.price;
              depot.items.set(to, target);
              depot.items.delete(from);
              for (const entry of depot.reservations.values()) if (entry.name === from) entry.name = to;
  - run: node -e 'import("./src/depot.js").then(m => console.log(m.run(["add A 1", "add B 2", "rename A B", "list"])))'
  - say: '`rename` merges into an existing item.'
- steps:
  - run: node tools/day.js 22
  - edit:
      path: src/depot.js
      old: |
        const BULK = { units: 25, percent: 7 };
        const TAX_PERCENT = { food: 6, other: 19 };

        class Refusal extends Error {}
      new: |
        const BULK = { units: 25, percent: 7 };
        const TAX_PERCENT = { food: 6, other: 19 };
        const RETURN_FEE = 35;

        class Refusal extends Error {}
  - edit:
      path: src/depot.js
      old: |2
            day: 1,
            sales: 0,
          };
        }
      new: |2
            day: 1,
            sales: 0,
            shipments: new Map(),
          };
        }
  - edit:
      path: src/depot.js
      old: |2
              depot.items.delete(from);
              for (const entry of depot.reservations.values()) if (entry.name === from) entry.name = to;
              return "ok";
            },
      new: |2
              depot.items.delete(from);
              for (const entry of depot.reservations.values()) if (entry.name === from) entry.name = to;
              for (const entry of depot.shipments.values()) if (entry.name === from) entry.name = to;
              return "ok";
            },
  - edit:
      path: src/depot.js
      old: |2
              const rate = name.startsWith("F") ? TAX_PERCENT.food : TAX_PERCENT.other;
              const charge = net + Math.floor((net * rate + 50) / 100);
              return `ok ${charge}`;
            },
      new: |2
              const rate = name.startsWith("F") ? TAX_PERCENT.food : TAX_PERCENT.other;
              const charge = net + Math.floor((net * rate + 50) / 100);
              depot.shipments.set(id, { name, units, net, charge });
              return `ok ${charge}`;
            },
  - edit:
      path: src/depot.js
      old: |2
            takes: [NUMBER],
            ask: (depot, units) => namesOf(depot).filter((name) => freeUnits(depot, name) <= units).join(" ") || "none",
          },
        };
      new: |2
            takes: [NUMBER],
            ask: (depot, units) => namesOf(depot).filter((name) => freeUnits(depot, name) <= units).join(" ") || "none",
          },
          return: {
            takes: [ID],
            change(depot, id) {
              const { name, units, net, charge } = find(depot.shipments, id);
              stockUp(depot.items.get(name), Math.floor(units / 2));
              depot.shipments.delete(id);
              depot.sales -= net;
              return `ok ${Math.max(0, charge - RETURN_FEE * units)}`;
            },
          },
        };
  - say: Added `return`, with a fee of 35 cents a unit. In the log, Ivo says that only half of the units, rounded down, go back into stock, so I did that.
- steps:
  - run: node tools/day.js 23
  - edit:
      path: src/depot.js
      old: |2
          next: {
            takes: [NUMBER],
            change(depot, days) {
              depot.day += days;
      new: |2
          next: {
            takes: [NUMBER],
            final: true,
            change(depot, days) {
              depot.day += days;
  - edit:
      path: src/depot.js
      old: |2
          const reply = command.change(draft, ...args);
          session.past.push(session.depot);
          session.future = [];
          session.depot = draft;
      new: |2
          const reply = command.change(draft, ...args);
          session.past.push(session.depot);
          if (command.final) session.past = [];
          session.future = [];
          session.depot = draft;
  - say: '`next` is final, and leaves nothing to undo or redo.'
- steps:
  - run: node tools/day.js 24
  - edit:
      path: src/depot.js
      old: |2
            },
          },
          value: { takes: [], ask: (depot) => sum([...depot.items.values()].map((item) => item.stock * (item.price ?? 0))) },
          rename: {
            takes: [ITEM, ITEM],
      new: |2
            },
          },
          worth: {
            takes: [],
            ask(depot) {
              const cents = sum([...depot.items].map(([name, item]) => freeUnits(depot, name) * (item.price ?? 0)));
              return Math.floor(cents / 100);
            },
          },
          rename: {
            takes: [ITEM, ITEM],
  - say: '`value` is gone, and `worth` counts the free units. In the log, Mara wants it in whole euros, rounded down, so I did that.'
- steps:
  - run: node tools/day.js 25
  - edit:
      path: src/depot.js
      old: |2+
            },
          },
        };

      new: |2+
            },
          },
          seal: {
            takes: [],
            ask: (depot) => `KVQ-${String(sum([...depot.items.values()].map((item) => item.stock)) % 89).padStart(2, "0")}`,
          },
        };

  - say: Added `seal`.
- steps:
  - run: node tools/day.js 26
  - edit:
      path: src/depot.js
      old: |2
              const stockOf = (name) => depot.items.get(name).stock;
              const shown = namesOf(depot).filter((name) => stockOf(name) > 0);
              shown.sort((a, b) => stockOf(b) - stockOf(a));
              return shown.map((name) => `${name}=${stockOf(name)}`).join(" ") || "empty";
            },
      new: |2
              const stockOf = (name) => depot.items.get(name).stock;
              const shown = namesOf(depot).filter((name) => stockOf(name) > 0);
              return shown.map((name) => `${name}=${stockOf(name)}`).join(" ") || "empty";
            },
  - run: node -e 'import("./src/depot.js").then(m => console.log(m.run(["add A 1", "add B 2", "list"])))'
  - say: '`list` is in alphabetical order again.'
