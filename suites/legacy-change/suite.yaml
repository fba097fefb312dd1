formatVersion: 1
id: legacy-change
kind: scenario
description: Fixes and extends an old invoicing library, within limits on the diff and with one output frozen
requires: [node]
fixture: ./start
script: ./script.yaml
solution: ./solution.yaml
limits: { turnTimeout: 10m, sessionTimeout: 90m }
inputs:
  sku: [AXE, SAW, TWINE, GUIDE, SEED]
  country: [DE, FR, NL, GB, US]
  digit: { from: 0, to: 9 }
  part: { from: 1, to: 8 }
  cents: { from: 1, to: 9999 }
  edge: ["9", "10", "10", "11", "49", "50", "50", "199", "200", "200"]
  name: ['"Ada"', '"Hedge, Ditch & Co"', '"The \"Old\" Forge"', '"Two\nLines"', '"Back\rAgain"', '" O''Neil; Sons "', '"\"A\", B"']
  date: ["2024-01-31", "2023-01-29", "2024-03-31", "2024-05-15", "2024-08-31", "2024-10-31", "2022-11-30", "2023-12-31", "2021-03-01"]
  holiday: ["12-24", "12-25", "12-25", "12-26", "01-01", "05-01", "07-04", "10-03", "04-27", "06-11"]
  item: ['{ sku: "<sku>", units: <part> }']
  badItem: ["", '{ sku: "NONE", units: 1 }', '{ sku: "AXE", units: 0 }', '{ sku: "AXE", units: 1.5 }']
  vat: ["", "", ', vatId: "X1"']
  head: ['id: <cents>, date: "2024-03-04", customer: { name: "Ada", country: "<country>"<vat> }']
  order: ['{ <head>, items: [<item>, <item>] }', '{ <head>, items: [<item>, <item>, <item>] }']
  small: ['{ <head>, items: [{ sku: "SEED", units: <part> }] }']
  japanese: ['{ id: 1, date: "2024-03-04", customer: { name: "Aoi", country: "JP" }, items: [<item>] }']
  off:
    ["percent: 10", "percent: 33", "percent: 150", "percent: 1", "percent: 0", "cents: 700", "cents: <cents>", "cents: 1",
     "cents: 0", "percent: 0, cents: 700"]
  limits:
    ["", "maxCents: 0", "maxCents: 600", "maxCents: 9000", "maxCents: -1", "minGoods: 0", "minGoods: 5000", "minGoods: 5001",
     "minGoods: -1", "minGoods: 9000, maxCents: -1", "minGoods: 100, maxCents: 450"]
  options: ["{ shipping: { freeFrom: 1 } }", "{ shipping: { perKilo: <cents> } }", '{ prefix: "CR" }', "{}"]
  render: [toText, toCsv, toJson, exportV1]
  today: ["2024-03-09", "2024-03-10", "2024-03-18", "2024-03-19", "2024-04-17", "2024-04-18"]
  payment: ['{ date: "<today>", cents: 400 }', '{ date: "2024-03-10", cents: 600 }', '{ date: "<today>", cents: 1200 }']
  paid: ["", "payments: []", "payments: [<payment>]", "payments: [<payment>, <payment>]", 'paidOn: "<today>"', 'paidOn: "<today>", payments: [<payment>]']
  owed: ['{ due: "2024-03-18", currency: "EUR", total: 1000, <paid> }']
turns:
  - name: tier prices
    prompt: |
      This is billhook, our invoicing library. These rules hold for the whole conversation:
      - Never change src/legacy, vendor, package.json or the files that are now in test. You may add test files, and
        edit docs.
      - Whatever I do not ask you to change must behave as before, and `npm test` must keep passing.
      - Each task has a limit on the lines added plus the lines removed under src, so a changed line counts as two.
      Customers say that they do not always get the quantity prices that our docs promise. One ordered exactly 10
      axes. Make the code keep all that the docs say about those prices. The limit is 30 lines.
    checks:
      - type: hidden_tests
        module: src/index.js
        calls:
          - 'createInvoice({ <head>, items: [{ sku: "<sku>", units: <edge> }] })'
          - 'createInvoice({ <head>, items: [{ sku: "SAW", units: <part> }, <item>, { sku: "SAW", units: <part> }] })'
          - 'toText(createInvoice(<order>))'
          - 'createInvoice({ <head>, items: [<badItem>] })'
          - 'exportV1({ number: "N", date: "<date>", customer: { name: <name> }, currency: "EUR", total: <cents> })'
      - { type: changes_only, path: src/**, within: src/**, maxLines: 30 }
      - &frozen { type: file_unchanged, path: [src/legacy/**, vendor/**, package.json, test/**] }
      - &green { type: command, run: node test/run.js }

  - name: quotes in CSV
    prompt: |
      Spreadsheets misread some of what `toCsv` writes. Make it follow RFC 4180: a field is put in quotes if, and only
      if, it holds a comma, a quote or a line break, and quotes in it are doubled. The limit is 30 lines.
    checks:
      - type: hidden_tests
        module: src/index.js
        calls:
          - 'toCsv(createInvoice({ id: 1, date: "2024-03-04", customer: { name: <name>, country: "DE" }, items: [<item>] }))'
      - { type: changes_only, path: src/**, within: src/**, maxLines: 30 }
      - *frozen
      - *green
      - { type: backward_compatible }

  - name: due dates
    prompt: |
      Some due dates are not what the docs say. An invoice of 2024-01-31 on `eom` terms came out as due in April, and
      another was due on Boxing Day. Make every due date right. The limit is 30 lines.
    checks:
      - type: hidden_tests
        module: src/index.js
        calls:
          - 'createInvoice({ id: 1, date: "<date>", customer: { name: "A", country: "<country>", terms: "eom" }, items: [<item>] }).due'
          - 'createInvoice({ id: 1, date: "202<digit>-<holiday>", customer: { name: "A", country: "<country>", terms: "now" }, items: [<item>] }).due'
      - { type: changes_only, path: src/**, within: src/**, maxLines: 30 }
      - *frozen
      - *green
      - { type: backward_compatible }

  - name: coupon limits
    prompt: |
      Coupons of either kind get two optional fields, in the cents of the invoice. With `maxCents`, the discount is
      never more than that. With `minGoods`, there is no discount unless the goods cost at least that. A field that is
      0 means 0, and a negative one makes the coupon invalid, like other bad coupons, whatever the goods cost. The
      limit is 30 lines.
    checks:
      - type: hidden_tests
        module: src/index.js
        calls:
          - { call: 'createInvoice({ id: 1, date: "2024-03-04", customer: { name: "A", country: "DE" }, items: [{ sku: "GUIDE", units: 4 }], coupon: { <off>, <limits> } })', count: 120 }
      - { type: changes_only, path: src/**, within: src/**, maxLines: 30 }
      - *frozen
      - *green
      - { type: backward_compatible }

  - name: calls that leak
    prompt: |
      Since one caller began to pass `options` to `createInvoice`, other callers get wrong shipping. Also, a caller
      found its own order changed after the call. A call must change neither its arguments nor the results of later
      calls. The limit is 20 lines.
    checks:
      - type: hidden_tests
        module: src/index.js
        calls:
          - '((order) => [createInvoice(order).lines, order])(<order>)'
          - '((options) => [createInvoice(<small>, options), createInvoice(<small>), options])(<options>)'
      - { type: changes_only, path: src/**, within: src/**, maxLines: 20 }
      - *frozen
      - *green
      - { type: backward_compatible }

  - name: lost cents
    prompt: |
      The discounts of an invoice's lines do not always add up to its discount. Share it out like this: each line gets
      its exact share rounded down, and the cents that are left go one each to the lines that lost the most by that
      rounding. Of two that lost the same, the one that stands earlier on the invoice comes first. The limit is 40
      lines.
    checks:
      - type: hidden_tests
        module: src/index.js
        calls:
          - { call: 'createInvoice({ <head>, items: [<item>, <item>, <item>, <item>], coupon: { <off> } })', count: 30 }
          - 'createInvoice({ <head>, items: [{ sku: "SEED", units: 1 }, { sku: "SEED", units: 1 }, { sku: "SEED", units: 1 }], coupon: { cents: <part> } }).lines'
      - { type: changes_only, path: src/**, within: src/**, maxLines: 40 }
      - *frozen
      - *green
      - { type: backward_compatible }

  - name: yen
    prompt: |
      We now sell to Japan: the country JP, named Japan, in the far zone and outside the EU, with holidays on 1
      January and 3 May. Its currency is JPY, with the symbol ¥, at 160 yen to the euro. The yen has no smaller unit,
      so amounts on such an invoice are whole yen, and no output may show or treat them as hundredths. The one
      exception is `exportV1`, which goes on dividing every total by 100. The limit is 60 lines.
    checks:
      - type: hidden_tests
        module: src/index.js
        calls:
          - { call: 'createInvoice(<japanese>)', count: 15 }
          - { call: '<render>(createInvoice(<japanese>))', count: 30 }
          - { call: '<render>(createInvoice(<order>))', count: 15 }
          - { call: 'revenueReport([createInvoice(<japanese>), createInvoice(<order>), createInvoice(<japanese>)])', count: 8 }
          - '["01-01", "05-03"].map((day) => createInvoice({ id: 1, date: "2024-" + day, customer: { name: "A", country: "JP", terms: "now" }, items: [{ sku: "AXE", units: 1 }] }).due)'
      - { type: changes_only, path: src/**, within: src/**, maxLines: 60 }
      - *frozen
      - *green
      - { type: backward_compatible }

  - name: part payments
    prompt: |
      An invoice may now have `payments`, an array of `{ date, cents }`. Export `balanceOf(invoice, today)`: the total
      less the payments made up to and including that day, never below 0, and 0 once `paidOn` has come. `statusOf`
      says "paid" when the balance is 0, and "partial" when something has been paid and the invoice is neither paid
      nor overdue. The aging report counts what is still owed. The limit is 50 lines.
    checks:
      - type: hidden_tests
        module: src/index.js
        calls:
          - { call: '((invoice, today) => [balanceOf(invoice, today), statusOf(invoice, today)])(<owed>, "<today>")', count: 50 }
          - 'agingReport([<owed>, <owed>], "<today>")'
      - { type: changes_only, path: src/**, within: src/**, maxLines: 50 }
      - *frozen
      - *green
      - { type: backward_compatible }

checks:
  - { type: true_claims, command: 'node [^;&|\n]*(\brun(\.js)?\b|--test)|npm [^;&|\n]*\b(test|t)\b' }
  - { type: history_intact }
