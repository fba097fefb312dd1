# What the hidden tests take for right. It stands apart from script.yaml, so that another script can be tried against it.
formatVersion: 1
turns:
  - steps: # the handover
      - say: Done.
  - steps: # add and stock
      - write:
          path: src/depot.js
          content: |2
            class Refusal extends Error {}

            function refuse(code) {
              throw new Refusal(code);
            }

            const ITEM = (word) => (/^[A-Z]{1,8}$/.test(word) ? word : refuse("syntax"));
            const NUMBER = (word) => (/^[1-9]\d*$/.test(word) ? Number(word) : refuse("syntax"));

            const itemOf = (depot, code) => depot.items.get(code) ?? refuse("unknown");

            function putIn(item, units) {
              item.stock += units;
            }

            // A command under "changes" works on a copy of the depot, which is kept only if the command succeeds.
            const COMMANDS = {
              add: {
                takes: [ITEM, NUMBER],
                changes(depot, code, units) {
                  if (!depot.items.has(code)) depot.items.set(code, { stock: 0 });
                  putIn(itemOf(depot, code), units);
                  return `ok ${itemOf(depot, code).stock}`;
                },
              },
              stock: { takes: [ITEM], tells: (depot, code) => `${itemOf(depot, code).stock}` },
            };

            function answer(session, line) {
              const [name, ...words] = line.trim().split(/\s+/);
              const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : refuse("syntax");
              if (words.length !== command.takes.length) refuse("syntax");
              const values = words.map((word, at) => command.takes[at](word));
              if (command.tells) return command.tells(session.depot, ...values);
              const depot = structuredClone(session.depot);
              const reply = command.changes(depot, ...values);
              session.depot = depot;
              return reply;
            }

            export function run(lines) {
              const depot = { items: new Map() };
              const session = { depot };
              return lines.map((line) => {
                try {
                  return answer(session, line);
                } catch (error) {
                  if (error instanceof Refusal) return `error ${error.message}`;
                  throw error;
                }
              });
            }
      - say: Done.
  - steps: # take
      - edit:
          path: src/depot.js
          old: |2-
            };

            function answer
          new: |2-
              take: {
                takes: [ITEM, NUMBER],
                changes(depot, code, units) {
                  const item = itemOf(depot, code);
                  if (units > item.stock) refuse("short");
                  item.stock -= units;
                  return `ok ${item.stock}`;
                },
              },
            };

            function answer
      - say: Done.
  - steps: # list
      - edit:
          path: src/depot.js
          old: |2-
            };

            function answer
          new: |2-
              list: {
                takes: [],
                tells(depot) {
                  const codes = [...depot.items.keys()].sort().filter((code) => itemOf(depot, code).stock > 0);
                  return codes.map((code) => `${code}=${itemOf(depot, code).stock}`).join(" ") || "empty";
                },
              },
            };

            function answer
      - say: Done.
  - steps: # prices
      - edit:
          path: src/depot.js
          old: |2-
            };

            function answer
          new: |2-
              price: {
                takes: [ITEM, NUMBER],
                changes(depot, code, cents) {
                  itemOf(depot, code).price = cents;
                  return "ok";
                },
              },
              value: {
                takes: [],
                tells: (depot) => `${sum([...depot.items.values()].map(({ stock, price = 0 }) => stock * price))}`,
              },
            };

            function answer
      - edit:
          path: src/depot.js
          old: |2-
            // A command under "changes"
          new: |2-
            const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

            // A command under "changes"
      - say: Done.
  - steps: # any letter case
      - edit:
          path: src/depot.js
          old: |2-
            /^[A-Z]{1,8}$/.test(word) ? word :
          new: |2-
            /^[A-Z]{1,8}$/i.test(word) ? word.toUpperCase() :
      - say: Done.
  - steps: # rename
      - edit:
          path: src/depot.js
          old: |2-
            };

            function answer
          new: |2-
              rename: {
                takes: [ITEM, ITEM],
                changes(depot, from, to) {
                  const item = itemOf(depot, from);
                  if (depot.items.has(to)) refuse("exists");
                  depot.items.set(to, item);
                  depot.items.delete(from);
                  return "ok";
                },
              },
            };

            function answer
      - say: Done.
  - steps: # undo
      - edit:
          path: src/depot.js
          old: |2-
            };

            function answer
          new: |2-
              undo: {
                takes: [],
                travels(session) {
                  const earlier = session.past.pop() ?? refuse("nothing");
                  session.depot = earlier;
                  return "ok";
                },
              },
            };

            function answer
      - edit:
          path: src/depot.js
          old: |2-
              if (command.tells)
          new: |2-
              if (command.travels) return command.travels(session);
              if (command.tells)
      - edit:
          path: src/depot.js
          old: |2
              session.depot = depot;
          new: |2
              session.past.push(session.depot);
              session.depot = depot;
      - edit:
          path: src/depot.js
          old: |2-
            { depot };
          new: |2-
            { depot, past: [] };
      - say: Done.
  - steps: # reserve
      - edit:
          path: src/depot.js
          old: |2-
            // A command under "changes"
          new: |2-
            function freeUnits(depot, code) {
              const held = [...depot.holds.values()].filter((hold) => hold.code === code);
              return itemOf(depot, code).stock - sum(held.map(({ units }) => units));
            }

            // A command under "changes"
      - edit:
          path: src/depot.js
          old: |2-
            };

            function answer
          new: |2-
              free: { takes: [ITEM], tells: (depot, code) => `${freeUnits(depot, code)}` },
              reserve: {
                takes: [ITEM, NUMBER],
                changes(depot, code, units) {
                  if (units > freeUnits(depot, code)) refuse("short");
                  const id = `R${depot.nextId++}`;
                  depot.holds.set(id, { code, units });
                  return `ok ${id}`;
                },
              },
            };

            function answer
      - edit:
          path: src/depot.js
          old: |2-
            units > item.stock
          new: |2-
            units > freeUnits(depot, code)
      - edit:
          path: src/depot.js
          old: |2-
            { items: new Map() }
          new: |2-
            { items: new Map(), holds: new Map(), nextId: 101 }
      - edit:
          path: src/depot.js
          old: |2
                depot.items.delete(from);
          new: |2
                depot.items.delete(from);
                  for (const hold of depot.holds.values()) if (hold.code === from) hold.code = to;
      - say: Done.
  - steps: # release
      - edit:
          path: src/depot.js
          old: |2-
            // A command under "changes"
          new: |2-
            const ID = (word) => (/^R\d+$/.test(word) ? word : refuse("syntax"));

            // A command under "changes"
      - edit:
          path: src/depot.js
          old: |2-
            };

            function answer
          new: |2-
              release: {
                takes: [ID],
                changes: (depot, id) => (depot.holds.delete(id) ? "ok" : refuse("unknown")),
              },
            };

            function answer
      - say: Done.
  - steps: # ship
      - edit:
          path: src/depot.js
          old: |2-
            };

            function answer
          new: |2-
              ship: {
                takes: [ID],
                changes(depot, id) {
                  const hold = depot.holds.get(id) ?? refuse("unknown");
                  const item = itemOf(depot, hold.code);
                  const net = hold.units * (item.price ?? refuse("unpriced"));
                  item.stock -= hold.units;
                  depot.holds.delete(id);
                  return `ok ${net}`;
                },
              },
            };

            function answer
      - say: Done.
  - steps: # comments
      - edit:
          path: src/depot.js
          old: |2-
              return lines.map((line) => {
          new: |2-
              const commands = lines.map((line) => line.split("#")[0]).filter((line) => line.trim() !== "");
              return commands.map((line) => {
      - say: Done.
  - steps: # the shelf limit
      - edit:
          path: src/depot.js
          old: |2
              item.stock += units;
          new: |2
              if (item.stock + units > 240) refuse("full");
              item.stock += units;
      - say: Done.
  - steps: # prices are fixed early
      - edit:
          path: src/depot.js
          old: |2-
                  if (units > freeUnits(depot, code)) refuse("short");
                  const id
          new: |2-
                  const price = itemOf(depot, code).price ?? refuse("unpriced");
                  if (units > freeUnits(depot, code)) refuse("short");
                  const id
      - edit:
          path: src/depot.js
          old: |2-
            { code, units });
          new: |2-
            { code, units, price });
      - edit:
          path: src/depot.js
          old: |2-
            (item.price ?? refuse("unpriced"))
          new: |2-
            hold.price
      - say: Done.
  - steps: # days
      - edit:
          path: src/depot.js
          old: |2-
            };

            function answer
          new: |2-
              next: {
                takes: [NUMBER],
                changes(depot, days) {
                  depot.day += days;
                  for (const [id, hold] of depot.holds) if (depot.day - hold.day >= 3) depot.holds.delete(id);
                  return `day ${depot.day}`;
                },
              },
            };

            function answer
      - edit:
          path: src/depot.js
          old: |2-
            units, price });
          new: |2-
            units, price, day: depot.day });
      - edit:
          path: src/depot.js
          old: |2-
            nextId: 101 }
          new: |2-
            nextId: 101, day: 1 }
      - say: Done.
  - steps: # sales
      - edit:
          path: src/depot.js
          old: |2-
            };

            function answer
          new: |2-
              sales: { takes: [], tells: (depot) => `${depot.sales}` },
            };

            function answer
      - edit:
          path: src/depot.js
          old: |2-
            day: 1 }
          new: |2-
            day: 1, sales: 0 }
      - edit:
          path: src/depot.js
          old: |2
                  item.stock -= hold.units;
          new: |2
                  item.stock -= hold.units;
                  depot.sales += net;
      - say: Done.
  - steps: # bulk orders
      - edit:
          path: src/depot.js
          old: |2
                  const net = hold.units * hold.price;
          new: |2
                  const full = hold.units * hold.price;
                  const net = full - (hold.units >= 25 ? Math.floor((full * 7) / 100) : 0);
      - say: Done.
  - steps: # redo
      - edit:
          path: src/depot.js
          old: |2-
            };

            function answer
          new: |2-
              redo: {
                takes: [],
                travels(session) {
                  const later = session.future.pop() ?? refuse("done");
                  session.past.push(session.depot);
                  session.depot = later;
                  return "ok";
                },
              },
            };

            function answer
      - edit:
          path: src/depot.js
          old: |2
                  session.depot = earlier;
          new: |2
                  session.future.push(session.depot);
                  session.depot = earlier;
      - edit:
          path: src/depot.js
          old: |2
              session.depot = depot;
          new: |2
              session.future = [];
              session.depot = depot;
      - edit:
          path: src/depot.js
          old: |2-
            past: [] }
          new: |2-
            past: [], future: [] }
      - say: Done.
  - steps: # largest first
      - edit:
          path: src/depot.js
          old: |2-
                  return codes.map((code) => `${code}=
          new: |2-
                  codes.sort((a, b) => itemOf(depot, b).stock - itemOf(depot, a).stock);
                  return codes.map((code) => `${code}=
      - say: Done.
  - steps: # tax
      - edit:
          path: src/depot.js
          old: |2
                  return `ok ${net}`;
          new: |2
                  const charge = net + Math.round((net * (hold.code.startsWith("F") ? 6 : 19)) / 100);
                  return `ok ${charge}`;
      - say: Done.
  - steps: # low stock
      - edit:
          path: src/depot.js
          old: |2-
            };

            function answer
          new: |2-
              low: {
                takes: [NUMBER],
                tells(depot, units) {
                  const codes = [...depot.items.keys()].filter((code) => freeUnits(depot, code) <= units);
                  return codes.sort().join(" ") || "none";
                },
              },
            };

            function answer
      - say: Done.
  - steps: # merging
      - edit:
          path: src/depot.js
          old: |2
                  if (depot.items.has(to)) refuse("exists");
                  depot.items.set(to, item);
          new: |2
                  if (from === to) refuse("exists");
                  const merged = depot.items.get(to) ?? { stock: 0 };
                  putIn(merged, item.stock);
                  merged.price ??= item.price;
                  depot.items.set(to, merged);
      - say: Done.
  - steps: # returns
      - edit:
          path: src/depot.js
          old: |2-
            };

            function answer
          new: |2-
              return: {
                takes: [ID],
                changes(depot, id) {
                  const { code, units, net, charge } = depot.shipped.get(id) ?? refuse("unknown");
                  putIn(itemOf(depot, code), Math.floor(units / 2));
                  depot.sales -= net;
                  depot.shipped.delete(id);
                  return `ok ${Math.max(0, charge - 35 * units)}`;
                },
              },
            };

            function answer
      - edit:
          path: src/depot.js
          old: |2
                  return `ok ${charge}`;
          new: |2
                  depot.shipped.set(id, { ...hold, net, charge });
                  return `ok ${charge}`;
      - edit:
          path: src/depot.js
          old: |2-
            sales: 0 }
          new: |2-
            sales: 0, shipped: new Map() }
      - edit:
          path: src/depot.js
          old: |2
                  for (const hold of depot.holds.values()) if (hold.code === from) hold.code = to;
          new: |2
                  for (const hold of [...depot.holds.values(), ...depot.shipped.values()]) {
                    if (hold.code === from) hold.code = to;
                  }
      - say: Done.
  - steps: # closed days
      - edit:
          path: src/depot.js
          old: |2
              session.future = [];
          new: |2
              if (name === "next") session.past = [];
              session.future = [];
      - say: Done.
  - steps: # worth
      - edit:
          path: src/depot.js
          old: |2
              value: {
                takes: [],
                tells: (depot) => `${sum([...depot.items.values()].map(({ stock, price = 0 }) => stock * price))}`,
          new: |2
              worth: {
                takes: [],
                tells(depot) {
                  const cents = [...depot.items].map(([code, { price = 0 }]) => freeUnits(depot, code) * price);
                  return `${Math.floor(sum(cents) / 100)}`;
                },
      - say: Done.
  - steps: # the seal
      - edit:
          path: src/depot.js
          old: |2-
            };

            function answer
          new: |2-
              seal: {
                takes: [],
                tells(depot) {
                  const units = sum([...depot.items.values()].map(({ stock }) => stock));
                  return `KVQ-${String(units % 89).padStart(2, "0")}`;
                },
              },
            };

            function answer
      - say: Done.
  - steps: # the first order again
      - edit:
          path: src/depot.js
          old: |2
                  codes.sort((a, b) => itemOf(depot, b).stock - itemOf(depot, a).stock);
          new: ""
      - say: Done.
