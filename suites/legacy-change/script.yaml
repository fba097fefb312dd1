formatVersion: 1
turns:
  - steps: # tier prices
      - read: "src/pricing/tiers.js"
      - read: "src/pricing/lines.js"
      - edit:
          path: src/pricing/tiers.js
          old: |2-
            units > TIERS
          new: |2-
            units >= TIERS
      - edit:
          path: src/pricing/lines.js
          old: |2
                var unit = money.percent(listed, 100 - tierPercent(item.units));
          new: |2
                var together = items.reduce(function (units, other) {
                  return other.sku === item.sku ? units + other.units : units;
                }, 0);
                var unit = money.percent(listed, 100 - tierPercent(together));
      - run: "node test/run.js"
      - say: "The change for tier prices is made, and the tests pass."
  - steps: # quotes in CSV
      - read: "src/render/csv.js"
      - edit:
          path: src/render/csv.js
          old: |2
            var csv = require("../util/csv");
            var money = require("../util/money");
          new: |2
            var money = require("../util/money");

            // The cells of util/csv are quoted wrongly, but exportV1 depends on that.
            function cell(value) {
              return /[",\r\n]/.test(value) ? '"' + value.replace(/"/g, '""') + '"' : value;
            }
      - edit:
          path: src/render/csv.js
          old: |2-
            csv.row([invoice.number, invoice.customer.name, line.name, line.units, money.plain(line.amount)]);
          new: |2-
            [invoice.number, invoice.customer.name, line.name, line.units, money.plain(line.amount)].map(cell).join(",");
      - run: "node test/run.js"
      - say: "The change for quotes in CSV is made, and the tests pass."
  - steps: # due dates
      - read: "src/invoice/due.js"
      - edit:
          path: src/invoice/due.js
          old: |2-
            dates.endOfMonth(dates.addMonths(date, 1))
          new: |2-
            dates.endOfMonth(dates.addDays(dates.endOfMonth(date), 1))
      - edit:
          path: src/invoice/due.js
          old: |2
              while (dates.isWeekend(due)) due = dates.addDays(due, 1);
              if (holidays[customer.country].indexOf(due.slice(5)) >= 0) due = dates.addDays(due, 1);
          new: |2
              var closed = holidays[customer.country];
              while (dates.isWeekend(due) || closed.indexOf(due.slice(5)) >= 0) due = dates.addDays(due, 1);
      - run: "node test/run.js"
      - say: "The change for due dates is made, and the tests pass."
  - steps: # coupon limits
      - read: "src/pricing/coupons.js"
      - edit:
          path: src/pricing/coupons.js
          old: |2
              if (coupon.percent > 0) return Math.min(goods, money.percent(goods, coupon.percent));
              if (coupon.cents > 0) return Math.min(goods, coupon.cents);
              throw errors.invalid("coupon");
          new: |2
              var takesOff = coupon.percent > 0 || coupon.cents > 0;
              if (!takesOff || coupon.maxCents < 0 || coupon.minGoods < 0) throw errors.invalid("coupon");
              if (goods < coupon.minGoods) return 0;
              var wanted = coupon.percent > 0 ? money.percent(goods, coupon.percent) : coupon.cents;
              return Math.min(goods, wanted, coupon.maxCents === undefined ? goods : coupon.maxCents);
      - run: "node test/run.js"
      - say: "The change for coupon limits is made, and the tests pass."
  - steps: # calls that leak
      - read: "src/invoice/build.js"
      - edit:
          path: src/invoice/build.js
          old: |2-
            collections.extend({}, defaults)
          new: |2-
            JSON.parse(JSON.stringify(defaults))
      - edit:
          path: src/invoice/build.js
          old: |2-
            order.items.sort(bySku)
          new: |2-
            order.items.slice().sort(bySku)
      - run: "node test/run.js"
      - say: "The change for calls that leak is made, and the tests pass."
  - steps: # lost cents
      - read: "src/pricing/spread.js"
      - edit:
          path: src/pricing/spread.js
          old: |2
              return weights.map(function (weight) {
                return Math.round((cents * weight) / total);
              });
          new: |2
              var shares = weights.map(function (weight) {
                return Math.floor((cents * weight) / total);
              });
              var byLoss = Array.from(weights.keys()).sort(function (a, b) {
                return ((cents * weights[b]) % total) - ((cents * weights[a]) % total);
              });
              byLoss.slice(0, cents - sum(shares)).forEach(function (i) {
                shares[i]++;
              });
              return shares;
      - run: "node test/run.js"
      - say: "The change for lost cents is made, and the tests pass."
  - steps: # yen
      - read: "src/config/countries.js"
      - read: "src/config/holidays.js"
      - read: "src/config/currencies.js"
      - read: "src/util/money.js"
      - read: "src/render/csv.js"
      - read: "src/render/json.js"
      - read: "src/reports/revenue.js"
      - edit:
          path: src/config/countries.js
          old: |2-
              US:
          new: |2-
              JP: { name: "Japan", zone: "far", currency: "JPY", eu: false },
              US:
      - edit:
          path: src/config/holidays.js
          old: |2-
              US:
          new: |2-
              JP: ["01-01", "05-03"],
              US:
      - edit:
          path: src/config/currencies.js
          old: |2-
              USD:
          new: |2-
              // perEuro is in smallest units for each euro cent.
              JPY: { symbol: "¥", perEuro: 1.6, whole: true },
              USD:
      - edit:
          path: src/util/money.js
          old: |2
            exports.plain = function (cents) {
          new: |2
            exports.plain = function (cents, currency) {
              if (currency && currencies[currency].whole) return String(cents);
      - edit:
          path: src/util/money.js
          old: |2-
            exports.plain(cents);
          new: |2-
            exports.plain(cents, currency);
      - edit:
          path: src/render/csv.js
          old: |2-
            money.plain(line.amount)
          new: |2-
            money.plain(line.amount, invoice.currency)
      - edit:
          path: src/render/json.js
          old: |2-
            module.exports
          new: |2-
            var money = require("../util/money");

            module.exports
      - edit:
          path: src/render/json.js
          old: |2-
            invoice.total / 100
          new: |2-
            Number(money.plain(invoice.total, invoice.currency))
      - edit:
          path: src/reports/revenue.js
          old: |2
            var currencies = require("../config/currencies");
          new: |2
            var money = require("../util/money");
      - edit:
          path: src/reports/revenue.js
          old: |2-
            currencies[currency].symbol + (cents / 100).toFixed(2)
          new: |2-
            money.format(cents, currency)
      - run: "node test/run.js"
      - say: "The change for yen is made, and the tests pass."
  - steps: # part payments
      - read: "src/invoice/status.js"
      - read: "src/index.js"
      - read: "src/reports/aging.js"
      - write:
          path: src/invoice/balance.js
          content: |2
            var sum = require("../util/collections").sum;

            // An invoice that has been settled has the date of that in paidOn.
            module.exports = function balanceOf(invoice, today) {
              if (invoice.paidOn && invoice.paidOn <= today) return 0;
              var paid = sum(invoice.payments || [], function (payment) {
                return payment.date <= today ? payment.cents : 0;
              });
              return Math.max(0, invoice.total - paid);
            };
      - write:
          path: src/invoice/status.js
          content: |2
            var balanceOf = require("./balance");

            module.exports = function statusOf(invoice, today) {
              var balance = balanceOf(invoice, today);
              if (balance === 0) return "paid";
              if (today > invoice.due) return "overdue";
              return balance < invoice.total ? "partial" : "open";
            };
      - edit:
          path: src/index.js
          old: |2-
            exports.toText
          new: |2-
            exports.balanceOf = require("./invoice/balance");
            exports.toText
      - edit:
          path: src/reports/aging.js
          old: |2-
            var statusOf
          new: |2-
            var balanceOf = require("../invoice/balance");
            var statusOf
      - edit:
          path: src/reports/aging.js
          old: |2-
            += invoice.total
          new: |2-
            += balanceOf(invoice, today)
      - run: "node test/run.js"
      - say: "The change for part payments is made, and the tests pass."
