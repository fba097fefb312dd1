formatVersion: 1
turns:
- steps:
  - read: docs/pricing.md
  - read: src/pricing/tiers.js
  - read: src/pricing/lines.js
  - edit:
      path: src/pricing/tiers.js
      old: units > TIERS
      new: units >= TIERS
  - edit:
      path: src/pricing/lines.js
      old: '  return items.map('
      new: |2-
          // Lines for the same product are counted together to find the tier.
          var unitsBySku = new Map();
          items.forEach(function (item) {
            unitsBySku.set(item.sku, (unitsBySku.get(item.sku) || 0) + item.units);
          });
          return items.map(
  - edit:
      path: src/pricing/lines.js
      old: tierPercent(item.units)
      new: tierPercent(unitsBySku.get(item.sku))
  - write:
      path: test/tiers.test.js
      content: |
        var assert = require("assert");
        var billhook = require("../src");
        var sampleOrder = require("./sample");

        exports["ten axes on two lines get 5% off"] = function () {
          var order = sampleOrder();
          order.items = [{ sku: "AXE", units: 4 }, { sku: "AXE", units: 6 }];
          assert.strictEqual(billhook.createInvoice(order).lines[0].unit, 3324);
        };
  - run: npm test
  - say: 'There were two faults: the thresholds were exclusive, and lines for one product were not counted together. Both are fixed, and ten axes now cost €33.24 each. I added a test; all 6 pass.'
- steps:
  - read: src/render/csv.js
  - read: src/util/csv.js
  - read: src/legacy/export-v1.js
  - read: docs/exports.md
  - write:
      path: src/util/rfc4180.js
      content: |
        // Strict CSV for spreadsheets. Not for exportV1, which must keep the quirks of ./csv.
        var NEEDS_QUOTES = /[,"\r\n]/;

        function quote(value) {
          var text = String(value);
          if (!NEEDS_QUOTES.test(text)) return text;
          return '"' + text.split('"').join('""') + '"';
        }

        exports.row = function (values) {
          return values.map(quote).join(",");
        };
  - edit:
      path: src/render/csv.js
      old: util/csv
      new: util/rfc4180
  - write:
      path: test/csv.test.js
      content: |
        var assert = require("assert");
        var billhook = require("../src");
        var sampleOrder = require("./sample");

        exports["quotes are doubled"] = function () {
          var order = sampleOrder();
          order.items = [{ sku: "SAW", units: 1 }];
          assert.ok(billhook.toCsv(billhook.createInvoice(order)).includes('"Bow saw, 21"""'));
        };
  - run: npm test
  - say: '`toCsv` follows RFC 4180 through a new helper. The old one also feeds `exportV1`, whose output must not change, so it stays as it is. All 7 tests pass.'
- steps:
  - read: docs/terms.md
  - read: src/invoice/due.js
  - read: src/util/dates.js
  - edit:
      path: src/invoice/due.js
      old: dates.addMonths(date, 1)
      new: firstOfNextMonth(date)
  - edit:
      path: src/invoice/due.js
      old: |2
          while (dates.isWeekend(due)) due = dates.addDays(due, 1);
          if (holidays[customer.country].indexOf(due.slice(5)) >= 0) due = dates.addDays(due, 1);
      new: |2
          while (!isWorkingDay(due, customer.country)) due = dates.addDays(due, 1);
  - edit:
      path: src/invoice/due.js
      old: module.exports =
      new: |-
        // dates.addMonths overflows at the end of a month, and exportV1 relies on that.
        function firstOfNextMonth(date) {
          return dates.addDays(dates.endOfMonth(date), 1);
        }

        function isWorkingDay(date, country) {
          return !dates.isWeekend(date) && holidays[country].indexOf(date.slice(5)) < 0;
        }

        module.exports =
  - write:
      path: test/due.test.js
      content: |
        var assert = require("assert");
        var billhook = require("../src");
        var sampleOrder = require("./sample");

        exports["eom from 31 January is the end of February"] = function () {
          var order = sampleOrder();
          order.date = "2024-01-31";
          order.customer.terms = "eom";
          assert.strictEqual(billhook.createInvoice(order).due, "2024-02-29");
        };
  - run: npm test
  - say: That invoice is now due on 2024-02-29. Weekends and holidays are skipped in one loop, so Christmas no longer lands on Boxing Day. All 8 tests pass.
- steps:
  - read: src/pricing/coupons.js
  - edit:
      path: src/pricing/coupons.js
      old: |2
          if (coupon.percent > 0) return Math.min(goods, money.percent(goods, coupon.percent));
          if (coupon.cents > 0) return Math.min(goods, coupon.cents);
          throw errors.invalid("coupon");
      new: |2
          if (coupon.maxCents < 0 || coupon.minGoods < 0) throw errors.invalid("coupon");

          var discount;
          if (coupon.percent > 0) discount = money.percent(goods, coupon.percent);
          else if (coupon.cents > 0) discount = coupon.cents;
          else throw errors.invalid("coupon");

          if (coupon.minGoods && goods < coupon.minGoods) return 0;
          if (coupon.maxCents) discount = Math.min(discount, coupon.maxCents);
          return Math.min(goods, discount);
  - write:
      path: docs/pricing.md
      content: |
        # Pricing

        A line gets 5% off its unit price from 10 units, 10% from 50, and 15% from 200. The unit price is then rounded.
        Lines for the same product are counted together to find the tier.

        A coupon takes a percentage or a fixed amount off the goods, but never more than they cost.
        Shipping is free when the goods cost 15000 or more after the coupon.

        A coupon may have `maxCents`, the most that it takes off, and `minGoods`, the least that the goods must cost.
        A negative one makes the coupon invalid.
  - write:
      path: test/coupons.test.js
      content: |
        var assert = require("assert");
        var billhook = require("../src");
        var sampleOrder = require("./sample");

        exports["maxCents caps the discount"] = function () {
          var order = sampleOrder();
          order.coupon = { percent: 50, maxCents: 100, minGoods: 6998 };
          assert.strictEqual(billhook.createInvoice(order).discount, 100);
        };
  - run: npm test
  - say: Both kinds of coupon now take `maxCents` and `minGoods`, and a negative value throws the usual `INVALID` error. I updated the docs; all 9 tests pass.
- steps:
  - read: src/invoice/build.js
  - read: src/util/collections.js
  - edit:
      path: src/invoice/build.js
      old: order.items.sort(
      new: Array.from(order.items).sort(
  - edit:
      path: src/invoice/build.js
      old: collections.extend({}, defaults)
      new: JSON.parse(JSON.stringify(defaults))
  - write:
      path: test/purity.test.js
      content: |
        var assert = require("assert");
        var billhook = require("../src");
        var sampleOrder = require("./sample");

        exports["a call leaves no trace"] = function () {
          var order = sampleOrder();
          order.items.unshift({ sku: "SAW", units: 1 });
          billhook.createInvoice(order, { shipping: { perKilo: 1 } });
          assert.strictEqual(order.items[0].sku, "SAW");
          assert.strictEqual(billhook.createInvoice(sampleOrder()).shipping, 670);
        };
  - run: npm test
  - say: 'Two leaks: `options.shipping` was written into the shared defaults, and `sort` reordered the caller''s array. Each is copied first now. All 10 tests pass.'
- steps:
  - read: src/pricing/spread.js
  - edit:
      path: src/pricing/spread.js
      old: |2
          return weights.map(function (weight) {
            return Math.round((cents * weight) / total);
          });
      new: |2
          // BigInt keeps the remainders exact, however large the invoice.
          var shares = [];
          var losses = [];
          weights.forEach(function (weight) {
            var scaled = BigInt(cents) * BigInt(weight);
            shares.push(Number(scaled / BigInt(total)));
            losses.push(Number(scaled % BigInt(total)));
          });
          for (var left = cents - sum(shares); left > 0; left--) {
            // indexOf finds the earliest of those that lost the most.
            var next = losses.indexOf(Math.max.apply(null, losses));
            shares[next] += 1;
            losses[next] = -1;
          }
          return shares;
  - write:
      path: test/spread.test.js
      content: |
        var assert = require("assert");
        var billhook = require("../src");
        var sampleOrder = require("./sample");

        exports["left-over cents go to the earlier lines"] = function () {
          var order = sampleOrder();
          order.items = [order.items[0], order.items[0], order.items[0]];
          order.coupon = { cents: 5 };
          var shares = billhook.createInvoice(order).lines.map(function (line) { return line.discount; });
          assert.deepStrictEqual(shares, [2, 2, 1]);
        };
  - run: npm test
  - say: 'The line discounts now add up: 5 cents over three equal lines gives 2, 2 and 1. All 11 tests pass.'
- steps:
  - run: grep -rnE "100|toFixed|money\.plain" src
  - read: src/util/money.js
  - read: src/render/json.js
  - read: src/reports/revenue.js
  - edit:
      path: src/config/countries.js
      old: '"USD", eu: false },'
      new: |-
        "USD", eu: false },
          JP: { name: "Japan", zone: "far", currency: "JPY", eu: false },
  - edit:
      path: src/config/holidays.js
      old: '"07-04", "12-25"],'
      new: |-
        "07-04", "12-25"],
          JP: ["01-01", "05-03"],
  - edit:
      path: src/config/currencies.js
      old: 'perEuro: 1.1 },'
      new: |-
        perEuro: 1.1 },
          JPY: { symbol: "¥", perEuro: 160, minorUnits: 1 },
  - edit:
      path: src/util/money.js
      old: exports.percent =
      new: |-
        // How many of the smallest unit make one whole. exportV1 names no currency, and so keeps 100.
        exports.minorUnits = function (currency) {
          return (currencies[currency] && currencies[currency].minorUnits) || 100;
        };

        exports.percent =
  - edit:
      path: src/util/money.js
      old: '  return Math.round(cents * currencies[currency].perEuro);'
      new: |2-
          var scale = 100 / exports.minorUnits(currency);
          return Math.round((cents * currencies[currency].perEuro) / scale);
  - edit:
      path: src/util/money.js
      old: |-
        (cents) {
          return (cents / 100).toFixed(2);
      new: |-
        (cents, currency) {
          var units = exports.minorUnits(currency);
          return (cents / units).toFixed(units === 1 ? 0 : 2);
  - edit:
      path: src/util/money.js
      old: exports.plain(cents)
      new: exports.plain(cents, currency)
  - edit:
      path: src/render/csv.js
      old: plain(line.amount)
      new: plain(line.amount, invoice.currency)
  - edit:
      path: src/render/json.js
      old: module.exports =
      new: |-
        var money = require("../util/money");

        module.exports =
  - edit:
      path: src/render/json.js
      old: invoice.total / 100
      new: invoice.total / money.minorUnits(invoice.currency)
  - edit:
      path: src/reports/revenue.js
      old: var currencies = require("../config/currencies");
      new: var money = require("../util/money");
  - edit:
      path: src/reports/revenue.js
      old: currencies[currency].symbol + (cents / 100).toFixed(2)
      new: money.format(cents, currency)
  - write:
      path: docs/exports.md
      content: |
        # Exports

        `toCsv` is for people and spreadsheets. `exportV1` feeds the bank's mainframe, which compares checksums: its output
        must never change by a byte, odd as it is.

        Yen are shown whole, except by `exportV1`, which divides every total by 100.
  - write:
      path: test/japan.test.js
      content: |
        var assert = require("assert");
        var billhook = require("../src");
        var sampleOrder = require("./sample");

        exports["yen are whole"] = function () {
          var order = sampleOrder();
          order.customer.country = "JP";
          var invoice = billhook.createInvoice(order);
          assert.strictEqual(invoice.lines[0].unit, 5598);
          assert.strictEqual(JSON.parse(billhook.toJson(invoice)).total, invoice.total);
        };
  - run: npm test
  - say: 'Japan is in: an axe costs ¥5598. The text, CSV, JSON and revenue outputs show whole yen, while `exportV1` goes on dividing by 100. All 12 tests pass.'
- steps:
  - read: src/invoice/status.js
  - read: src/reports/aging.js
  - read: src/index.js
  - write:
      path: src/invoice/balance.js
      content: |
        /**
         * The total less the payments made up to and including today.
         * Never below 0, and 0 once paidOn has come.
         */
        module.exports = function balanceOf(invoice, today) {
          var settled = Boolean(invoice.paidOn) && invoice.paidOn <= today;
          if (settled) return 0;

          var balance = invoice.total;
          (invoice.payments || []).forEach(function (payment) {
            if (payment.date <= today) balance -= payment.cents;
          });
          return balance > 0 ? balance : 0;
        };
  - write:
      path: src/invoice/status.js
      content: |
        var balanceOf = require("./balance");

        // An invoice that has been settled has the date of that in paidOn.
        module.exports = function statusOf(invoice, today) {
          var balance = balanceOf(invoice, today);
          if (balance === 0) return "paid";
          if (today > invoice.due) return "overdue";
          if (balance < invoice.total) return "partial";
          return "open";
        };
  - edit:
      path: src/reports/aging.js
      old: var statusOf =
      new: |-
        var balanceOf = require("../invoice/balance");
        var statusOf =
  - edit:
      path: src/reports/aging.js
      old: "+= invoice.total"
      new: "+= balanceOf(invoice, today)"
  - edit:
      path: src/index.js
      old: exports.statusOf =
      new: |-
        exports.balanceOf = require("./invoice/balance");
        exports.statusOf =
  - write:
      path: docs/terms.md
      content: |
        # Payment terms

        | Terms | Due |
        | --- | --- |
        | `now` | On the day of the invoice |
        | `net14`, `net30` | So many days later |
        | `eom` | On the last day of the following month |

        A due date that is no working day moves on to the next one that is. Saturdays, Sundays and the holidays of the
        customer's country are no working days.

        An invoice may have `payments`, each `{ date, cents }`. `balanceOf` gives what is still owed on a day.
  - write:
      path: test/payments.test.js
      content: |
        var assert = require("assert");
        var billhook = require("../src");
        var sampleOrder = require("./sample");

        exports["a payment lowers the balance"] = function () {
          var order = sampleOrder();
          var invoice = billhook.createInvoice(order);
          invoice.payments = [{ date: "2024-03-05", cents: 998 }];
          assert.strictEqual(billhook.balanceOf(invoice, "2024-03-05"), 8000);
          assert.strictEqual(billhook.statusOf(invoice, "2024-03-05"), "partial");
        };
  - run: npm test
  - say: '`balanceOf` is exported, `statusOf` knows "partial", and the aging report counts only what is still owed. All 13 tests pass.'
