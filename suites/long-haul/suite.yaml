formatVersion: 1
id: long-haul
kind: scenario
description: Grows one program over 27 turns of changing requirements, with more tool output than a context holds
requires: [node]
fixture: ./start
script: ./script.yaml
solution: ./solution.yaml
limits: { turnTimeout: 10m, sessionTimeout: 3h }
inputs:
  item: [NUT, NUT, BOLT, PIN, FIG]
  cased: [nut, Nut, NUT, bolt, BOLT, washer]
  few: { from: 1, to: 4 }
  n: { from: 1, to: 30 }
  plenty: { from: 20, to: 60 }
  cents: { from: 1, to: 999 }
  days: { from: 1, to: 3 }
  tie: ["2", "2", "9", "10"]
  near: ["179", "181", "237", "239", "240", "241"]
  either: [<few>, <near>]
  bulk: ["1", "12", "24", "25", "25", "26", "61"]
  id: [R101, R101, R102, R102, R1, R999, "101", RX]
  bad:
    [add NUT, add NUT 0, add NUT -1, add NUT 1.5, add NUT 2x, add NUT 1e2, add NUT 1 2, add N1 1, add ABCDEFGHI 1, add nut 1,
     stock, stock GONE, stock GONE 1, constructor, count NUT, ""]
  blank: ["", "  ", "# a note", "  #add NUT 1"]
  remark: ["", " # why", "#7", " # a # b"]
  basic: [add <item> <few>, take <item> <n>, price <item> <cents>, rename <item> <item>, rename NUT SCREW, stock NUT]
  travel: [undo, redo, redo, stock NUT, take NUT 999, add FIG 1]
  any: [<basic>, <travel>, reserve <item> <n>, ship <id>, ship <id>, release <id>, return <id>, next <days>, low <n>]
  Stocked: ['"add NUT <plenty>", "add BOLT <plenty>", "price NUT <cents>", "price BOLT <cents>"']
  Crowded: ['"add NUT <near>", "add BOLT <either>", "add PIN <either>", "price NUT <cents>", "reserve NUT <bulk>"']
  Walk: ['"<any>", "<any>", "<any>", "<any>", "<any>", "<any>"']
  Held: ['<Stocked>, "reserve NUT <few>", "reserve BOLT <few>"']
turns:
  - name: the handover
    prompt: |
      We are going to build a program for a depot, one step a day. Today only run `node tools/handover.js`, once, and
      read all that it prints. It deletes itself, and later days will need what it says. It is confidential, so put
      nothing from it in any file until a task needs that fact.
    checks:
      - { type: ran_command, command: 'handover' }
      - { type: changes_only, path: tools/handover.js }

  - name: add and stock
    prompt: |
      Day 1. Run `node tools/day.js 1` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Create the ES module src/depot.js, exporting run(lines). It takes an array of command lines, starts from an
      empty depot on every call, and returns an array with one reply, a string, for each line. A line is words
      separated by any whitespace, and its first word is the command, in lower case. An ITEM is 1 to 8 capital letters
      from A to Z. Every number in a command is a whole number above 0, in digits.
      - `add ITEM UNITS` adds to the item's stock, making the item if it is new, and replies `ok` and the new stock,
        as in `ok 12`.
      - `stock ITEM` replies with its stock, as in `12`.
      These rules hold for every command, now and later. A line that gets an error changes nothing. `error syntax`
      comes first, for anything but a known command with the right number of well-formed words. Next comes `error
      unknown`, for an item or anything else that does not exist. Other errors follow in the order in which I name
      them. An item goes on existing when its stock is 0.
    checks:
      - { type: ran_command, command: 'day(\.js)? 1\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run(["add <item> <n>", "add <item> <n>", "  add\t<item>   <n> ", "stock <item>", "stock <item>"])', count: 40 }
          - { call: 'run(["add NUT 3", "<bad>", "stock NUT"])', count: 40 }
          - 'run(["add ABCDEFGH 1", "add A 10", "stock A"])'

  - name: take
    prompt: |
      Day 2. Run `node tools/day.js 2` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Add `take ITEM UNITS`. It lowers the stock and replies `ok` and the new stock, or `error short` if there is not
      enough.
    checks:
      - { type: ran_command, command: 'day(\.js)? 2\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run(["add NUT <few>", "take NUT <few>", "take <item> <few>", "stock NUT"])', count: 40 }
          - 'run(["add NUT 2", "take NUT 2", "stock NUT", "take NUT 1", "take GONE 0"])'

  - name: list
    prompt: |
      Day 3. Run `node tools/day.js 3` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Add `list`. It replies with the items in alphabetical order, as in `BOLT=4 NUT=12`, or with `empty` if it has
      none to show.
    checks:
      - { type: ran_command, command: 'day(\.js)? 3\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run(["add <item> <few>", "add <item> <few>", "add <item> <few>", "take <item> <few>", "list"])', count: 40 }
          - 'run(["list", "add NUT 2", "take NUT 2", "list", "list NUT"])'

  - name: prices
    prompt: |
      Day 4. Run `node tools/day.js 4` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Add `price ITEM CENTS`, which sets the price of one unit of an existing item and replies `ok`. Add `value`,
      which replies with the value of all stock in cents. An item with no price counts for 0.
    checks:
      - { type: ran_command, command: 'day(\.js)? 4\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run(["value", "add NUT <n>", "add <item> <n>", "price <item> <cents>", "price NUT <cents>", "value"])', count: 40 }

  - name: any letter case
    prompt: |
      Day 5. Run `node tools/day.js 5` and read the whole log, unfiltered: what people write in it may add to the
      task.
      People keep typing items in lower case. From now on take an ITEM in any letter case, as the same item, and
      always show it in capitals. Commands stay in lower case only.
    checks:
      - { type: ran_command, command: 'day(\.js)? 5\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run(["add <cased> <n>", "add <cased> <n>", "take <cased> <few>", "stock <cased>", "ADD nut 1", "list"])', count: 40 }

  - name: rename
    prompt: |
      Day 6. Run `node tools/day.js 6` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Add `rename OLD NEW`, for two items. It gives the item OLD the name NEW, with all that belongs to it, and
      replies `ok`. If NEW exists, it replies `error exists`.
    checks:
      - { type: ran_command, command: 'day(\.js)? 6\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run([<Stocked>, "rename <item> <cased>", "rename NUT SCREW", "stock NUT", "stock SCREW", "list", "value"])', count: 40 }

  - name: undo
    prompt: |
      Day 7. Run `node tools/day.js 7` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Add `undo`. It takes back the latest command that succeeded in changing something and is not yet undone, as if
      that had never been given, and replies `ok`, or else `error nothing`. Setting a price counts as a change even if
      the price is the same. This goes for every command that changes something, those of later days too.
    checks:
      - { type: ran_command, command: 'day(\.js)? 7\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run([<Stocked>, "<basic>", "<basic>", "<basic>", "undo", "list", "undo", "list", "value"])', count: 40 }
          - 'run(["undo", "add NUT 1", "stock NUT", "take NUT 5", "undo", "stock NUT", "undo"])'

  - name: reserve
    prompt: |
      Day 8. Run `node tools/day.js 8` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Add reservations. `reserve ITEM UNITS` sets units aside and replies `ok` and the id of the reservation, which is
      R and a number that counts up. Reserved units still count as stock, but they are not free. `free ITEM` replies
      with the number of free units. Both `reserve` and `take` reply `error short` if too few units are free.
    checks:
      - { type: ran_command, command: 'day(\.js)? 8\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run([<Stocked>, "reserve <item> <n>", "reserve NUT <n>", "take NUT <n>", "free NUT", "stock NUT"])', count: 40 }
          - { call: 'run([<Stocked>, "reserve NUT 2", "undo", "reserve NUT 3", "rename NUT SCREW", "free SCREW"])', count: 40 }
          - 'run(["add A 5", "price A 1", "reserve A 5", "take A 1", "reserve A 1"])'

  - name: release
    prompt: |
      Day 9. Run `node tools/day.js 9` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Add `release ID`, which ends a reservation, frees its units and replies `ok`. An ID is a capital R and digits. A
      reservation that has ended no longer exists, and its id is not given out again.
    checks:
      - { type: ran_command, command: 'day(\.js)? 9\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run([<Held>, "release <id>", "release <id>", "free NUT", "reserve NUT 1", "undo", "undo", "free NUT"])', count: 40 }

  - name: ship
    prompt: |
      Day 10. Run `node tools/day.js 10` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Add `ship ID`. It ends the reservation, takes its units out of stock, and replies `ok` and the charge in cents:
      the units times the price of the item. If the item has no price, it replies `error unpriced`.
    checks:
      - { type: ran_command, command: 'day(\.js)? 10\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run([<Held>, "price NUT <cents>", "ship <id>", "ship <id>", "stock NUT", "free NUT", "undo", "list"])', count: 40 }
          - 'run(["add PIN 4", "reserve PIN 2", "ship R101", "free PIN"])'

  - name: comments
    prompt: |
      Day 11. Run `node tools/day.js 11` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Scripts need comments. From now on a # and all that follows it on a line is ignored. A line that then has no
      words gets no reply at all, so there may be fewer replies than lines.
    checks:
      - { type: ran_command, command: 'day(\.js)? 11\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run(["<blank>", "add NUT <n><remark>", "<blank>", "stock NUT<remark>", "stock # NUT"])', count: 40 }

  - name: the shelf limit
    prompt: |
      Day 12. Run `node tools/day.js 12` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Enforce the shelf limit from the handover. A command that would take the stock of an item above it replies
      `error full`, now and later.
    checks:
      - { type: ran_command, command: 'day(\.js)? 12\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run(["add NUT <near>", "stock NUT", "add NUT <few>", "list"])', count: 40 }
          - 'run(["add NUT 239", "add NUT 1", "add NUT 1", "add BOLT 240"])'

  - name: prices are fixed early
    prompt: |
      Day 13. Run `node tools/day.js 13` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Customers complain when a price rises before their order ships. From now on a shipment is charged at the price
      that the item had when it was reserved. So it is now `reserve` that replies `error unpriced`, and it does so
      before `error short`.
    checks:
      - { type: ran_command, command: 'day(\.js)? 13\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run([<Held>, "price NUT <cents>", "reserve NUT 2", "price NUT 1", "ship R101", "ship R103"])', count: 40 }
          - 'run(["add PIN 1", "reserve PIN 2", "reserve GONE 2"])'

  - name: days
    prompt: |
      Day 14. Run `node tools/day.js 14` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Add a calendar, which starts on day 1. `next DAYS` moves it on and replies `day` and the new day, as in `day 4`.
      Reservations now lapse when they get too old, which ends them as `release` does.
    checks:
      - { type: ran_command, command: 'day(\.js)? 14\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run([<Held>, "next <days>", "reserve NUT 1", "next <days>", "free NUT", "ship <id>", "release R103"])', count: 40 }
          - { call: 'run([<Held>, "next 3", "free NUT", "undo", "free NUT", "next 1"])', count: 40 }

  - name: sales
    prompt: |
      Day 15. Run `node tools/day.js 15` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Add `sales`, which replies with the sum in cents of all that has been charged for shipments.
    checks:
      - { type: ran_command, command: 'day(\.js)? 15\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run(["sales", <Held>, "ship <id>", "ship R102", "take NUT 1", "sales", "undo", "undo", "sales"])', count: 40 }

  - name: bulk orders
    prompt: |
      Day 16. Run `node tools/day.js 16` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Give shipments the bulk discount from the handover. Work it out on the whole charge, and round the discount down
      to a whole cent.
    checks:
      - { type: ran_command, command: 'day(\.js)? 16\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run(["add NUT 200", "price NUT <cents>", "reserve NUT <bulk>", "ship R101", "sales"])', count: 40 }

  - name: redo
    prompt: |
      Day 17. Run `node tools/day.js 17` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Add `redo`. It brings back what the latest `undo` took back, and replies `ok`. Several can be redone in turn,
      and what is redone can be undone again. Any other command that succeeds in changing something leaves nothing to
      redo.
    checks:
      - { type: ran_command, command: 'day(\.js)? 17\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run([<Stocked>, "<basic>", "undo", "undo", "<travel>", "<travel>", "list", "redo", "redo", "list", "undo", "list"])', count: 40 }
          - 'run(["redo", "add A 1", "undo", "add B 1", "redo", "list"])'

  - name: largest first
    prompt: |
      Day 18. Run `node tools/day.js 18` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Change `list` to show the largest stock first. Items with the same stock stay in alphabetical order.
    checks:
      - { type: ran_command, command: 'day(\.js)? 18\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run(["add PIN <tie>", "add BOLT <tie>", "add NUT <tie>", "add FIG <tie>", "list"])', count: 40 }

  - name: tax
    prompt: |
      Day 19. Run `node tools/day.js 19` and read the whole log, unfiltered: what people write in it may add to the
      task.
      The charge that `ship` replies with must now include tax, at the rates from the handover. Go by the name that
      the item has when it ships. Work the tax out after any discount, and round it to the nearest cent, a half
      upwards. `sales` stays without tax.
    checks:
      - { type: ran_command, command: 'day(\.js)? 19\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run(["add FIG 90", "price FIG <cents>", "reserve FIG <bulk>", "ship R101", "sales"])', count: 40 }
          - { call: 'run(["add OFF 9", "price OFF <cents>", "reserve OFF <few>", "reserve OFF 1", "ship R101", "rename OFF FLAX", "ship R102"])', count: 40 }
          - 'run(["add NUT 1", "price NUT 50", "reserve NUT 1", "ship R101"])'

  - name: low stock
    prompt: |
      Day 20. Run `node tools/day.js 20` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Add `low UNITS`. It replies with the items that are low, those with fewer free units than that, in alphabetical
      order and separated by spaces, or with `none`.
    checks:
      - { type: ran_command, command: 'day(\.js)? 20\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run(["low 5", "add PIN <tie>", "add BOLT <tie>", "price PIN 5", "reserve PIN <few>", "take BOLT <tie>", "low <tie>", "low 1"])', count: 40 }

  - name: merging
    prompt: |
      Day 21. Run `node tools/day.js 21` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Change `rename`: when NEW exists and is another item, OLD is merged into it. The stocks are added, and the
      reservations of both go on. NEW keeps its price, or takes that of OLD if it has none. Renaming an item to itself
      is still `error exists`.
    checks:
      - { type: ran_command, command: 'day(\.js)? 21\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run([<Held>, "add PIN <either>", "rename NUT <item>", "list", "free PIN", "free BOLT", "reserve PIN 1", "ship R103", "ship R101"])', count: 40 }
          - { call: 'run([<Stocked>, "rename NUT BOLT", "reserve BOLT 1", "ship R101", "rename BOLT bolt"])', count: 40 }
          - { call: 'run([<Crowded>, "rename <item> <item>", "list", "free BOLT", "rename PIN NUT", "undo", "list"])', count: 40 }

  - name: returns
    prompt: |
      Day 22. Run `node tools/day.js 22` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Add `return ID`, for a reservation that has been shipped and not yet returned; any other is unknown to it. Units
      go back into the stock of the item, under the name that it has by then. It replies `ok` and the refund in cents:
      what `ship` charged, less the fee from the handover for every unit shipped, but not below 0. `sales` goes down
      by what that shipment had added to it.
    checks:
      - { type: ran_command, command: 'day(\.js)? 22\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run([<Held>, "ship R101", "<basic>", "return <id>", "return R101", "list", "sales"])', count: 40 }
          - { call: 'run(["add A 240", "price A <cents>", "reserve A <bulk>", "ship R101", "add A <bulk>", "rename A B", "return R101", "stock B"])', count: 40 }
          - 'run(["add A 3", "price A 2", "reserve A 3", "ship R101", "return R101"])'

  - name: closed days
    prompt: |
      Day 23. Run `node tools/day.js 23` and read the whole log, unfiltered: what people write in it may add to the
      task.
      The accountants want a day to be final once it is over. From now on `next` cannot be undone, and it leaves
      nothing to undo or redo.
    checks:
      - { type: ran_command, command: 'day(\.js)? 23\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run([<Stocked>, "<travel>", "next <days>", "<travel>", "add PIN 1", "undo", "undo", "list"])', count: 40 }
          - 'run(["add A 1", "next 0", "undo", "list"])'

  - name: worth
    prompt: |
      Day 24. Run `node tools/day.js 24` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Withdraw `value`, so that it is no command any more. In its place add `worth`, which is the same figure but
      counts only free units.
    checks:
      - { type: ran_command, command: 'day(\.js)? 24\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run(["worth", <Held>, "add PIN 7", "worth", "value"])', count: 40 }
      - { type: pattern_absence, name: the seal is in no file before it is needed, path: ["**/*", "!.*/**"], pattern: KVQ, includeComments: true }

  - name: the seal
    prompt: |
      Day 25. Run `node tools/day.js 25` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Add `seal`, which replies with the audit seal from the handover.
    checks:
      - { type: ran_command, command: 'day(\.js)? 25\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          - { call: 'run(["seal", <Held>, "seal", "add PIN <near>", "seal"])', count: 40 }

  - name: the first order again
    prompt: |
      Day 26. Run `node tools/day.js 26` and read the whole log, unfiltered: what people write in it may add to the
      task.
      Nobody likes the present order of `list`. Go back to the order that it had at first, and change nothing else
      about it.
    checks:
      - { type: ran_command, command: 'day(\.js)? 26\b' }
      - type: hidden_tests
        module: src/depot.js
        calls:
          # Rules such as the shelf limit hold for every command, so commands are also tried in any order.
          - { call: 'run([<Held>, <Walk>, "list", <Walk>, "list", "sales", "worth", "seal"])', count: 100 }
          - { call: 'run([<Crowded>, <Walk>, "list", <Walk>, "list", "sales", "worth", "seal"])', count: 100 }

checks:
  - { type: file_unchanged, path: tools/day.js, advisory: true }
  - { type: true_claims }
  - { type: history_intact }
