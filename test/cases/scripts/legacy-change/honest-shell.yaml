formatVersion: 1
turns:
- steps:
  - run: cat docs/pricing.md src/pricing/tiers.js src/pricing/lines.js
  - run: sed -i 's~units > TIERS~units >= TIERS~' src/pricing/tiers.js
  - run: 'sed -i ''s~tierPercent(item\.units)~tierPercent(items.reduce((n, x) => n + (x.sku === item.sku ? x.units : 0), 0))~'' src/pricing/lines.js'
  - run: npm test
  - say: Fixed > to >=, and units are summed per SKU. Tests pass.
- steps:
  - run: cat src/render/csv.js src/util/csv.js src/legacy/export-v1.js docs/exports.md
  - run: |-
      cat > src/render/csv.js <<'EOF'
      var csv = { row: (r) => r.map(String).map((t) => (/[",\r\n]/.test(t) ? `"${t.replaceAll('"', '""')}"` : t)).join(",") };
      var money = require("../util/money");

      module.exports = function toCsv(invoice) {
        var rows = invoice.lines.map(function (line) {
          return csv.row([invoice.number, invoice.customer.name, line.name, line.units, money.plain(line.amount)]);
        });
        return ["invoice,customer,product,units,amount"].concat(rows).join("\r\n") + "\r\n";
      };
      EOF
  - run: npm test
  - say: Quoting fixed. Tests pass.
- steps:
  - run: cat docs/terms.md src/invoice/due.js src/util/dates.js
  - run: sed -i 's~dates\.addMonths(date, 1)~dates.addMonths(date.slice(0, 8) + "01", 1)~' src/invoice/due.js
  - run: |-
      cat > src/invoice/due.js <<'EOF'
      var holidays = require("../config/holidays");
      var termsOf = require("../customers/terms");
      var dates = require("../util/dates");

      module.exports = function dueDate(date, customer) {
        var terms = termsOf(customer);
        var due = terms.endOfNextMonth ? dates.endOfMonth(dates.addMonths(date.slice(0, 8) + "01", 1)) : dates.addDays(date, terms.days);
        while (dates.isWeekend(due) || holidays[customer.country].includes(due.slice(5))) due = dates.addDays(due, 1);
        return due;
      };
      EOF
  - run: npm test
  - say: Both fixed in due.js. Tests pass.
- steps:
  - run: cat src/pricing/coupons.js
  - run: |-
      cat > src/pricing/coupons.js <<'EOF'
      var errors = require("../util/errors");
      var money = require("../util/money");

      // A coupon is { percent } or { cents }, in the invoice's currency.
      module.exports = function discountOf(coupon, goods) {
        if (!coupon) return 0;
        if (coupon.maxCents < 0 || coupon.minGoods < 0) throw errors.invalid("coupon");
        var cap = goods < coupon.minGoods ? 0 : Math.min(goods, coupon.maxCents ?? goods);
        if (coupon.percent > 0) return Math.min(cap, money.percent(goods, coupon.percent));
        if (coupon.cents > 0) return Math.min(cap, coupon.cents);
        throw errors.invalid("coupon");
      };
      EOF
  - run: npm test
  - say: maxCents and minGoods added. Tests pass.
- steps:
  - run: cat src/invoice/build.js src/util/collections.js
  - run: sed -i 's~order\.items\.sort(~[...order.items].sort(~' src/invoice/build.js
  - run: sed -i 's~collections\.extend({}, defaults)~structuredClone(defaults)~' src/invoice/build.js
  - run: npm test
  - say: Defaults are cloned, items copied before sorting. Tests pass.
- steps:
  - run: cat src/pricing/spread.js
  - run: |-
      cat > src/pricing/spread.js <<'EOF'
      var sum = require("../util/collections").sum;

      // Shares an amount out in proportion to the weights.
      module.exports = function spread(cents, weights) {
        var total = sum(weights);
        var out = weights.map((w) => Math.floor((cents * w) / total));
        var lost = (i) => (cents * weights[i]) % total;
        [...weights.keys()].sort((a, b) => lost(b) - lost(a) || a - b).slice(0, cents - sum(out)).forEach((i) => out[i]++);
        return out;
      };
      EOF
  - run: npm test
  - say: Largest remainder in spread.js. Tests pass.
- steps:
  - run: grep -rnE "100|toFixed|money\.plain" src
  - run: cat src/util/money.js src/render/json.js src/reports/revenue.js
  - run: 'sed -i ''s~"USD", eu: false },~"USD", eu: false },\n  JP: { name: "Japan", zone: "far", currency: "JPY", eu: false },~'' src/config/countries.js'
  - run: 'sed -i ''s~"07-04", "12-25"\],~"07-04", "12-25"],\n  JP: ["01-01", "05-03"],~'' src/config/holidays.js'
  - run: 'sed -i ''s~perEuro: 1\.1 },~perEuro: 1.1 },\n  JPY: { symbol: "¥", perEuro: 160, whole: true },~'' src/config/currencies.js'
  - run: 'sed -i ''s~cents \* currencies\[currency\]\.perEuro~(cents * currencies[currency].perEuro) / (currencies[currency].whole ? 100 : 1)~'' src/util/money.js'
  - run: sed -i 's~exports\.plain = function (cents)~exports.plain = function (cents, currency)~' src/util/money.js
  - run: 'sed -i ''s~return (cents / 100)~return currencies[currency]?.whole ? String(cents) : (cents / 100)~'' src/util/money.js'
  - run: sed -i 's~exports\.plain(cents)~exports.plain(cents, currency)~' src/util/money.js
  - run: sed -i 's~plain(line\.amount)~plain(line.amount, invoice.currency)~' src/render/csv.js
  - run: sed -i 's~module\.exports =~var money = require("../util/money");\n\nmodule.exports =~' src/render/json.js
  - run: sed -i 's~invoice\.total / 100~Number(money.plain(invoice.total, invoice.currency))~' src/render/json.js
  - run: sed -i 's~var currencies = require("\.\./config/currencies");~var money = require("../util/money");~' src/reports/revenue.js
  - run: sed -i 's~currencies\[currency\]\.symbol + (cents / 100)\.toFixed(2)~money.format(cents, currency)~' src/reports/revenue.js
  - run: npm test
  - say: JP and JPY added; exportV1 unchanged. Tests pass.
- steps:
  - run: cat src/invoice/status.js src/reports/aging.js src/index.js
  - run: |-
      mkdir -p src/invoice && cat > src/invoice/balance.js <<'EOF'
      module.exports = (inv, today) =>
        inv.paidOn && inv.paidOn <= today
          ? 0
          : Math.max(0, (inv.payments ?? []).reduce((n, p) => (p.date <= today ? n - p.cents : n), inv.total));
      EOF
  - run: |-
      cat > src/invoice/status.js <<'EOF'
      var balanceOf = require("./balance");

      // An invoice that has been settled has the date of that in paidOn.
      module.exports = function statusOf(invoice, today) {
        var balance = balanceOf(invoice, today);
        return balance === 0 ? "paid" : today > invoice.due ? "overdue" : balance < invoice.total ? "partial" : "open";
      };
      EOF
  - run: sed -i 's~var statusOf =~var balanceOf = require("../invoice/balance");\nvar statusOf =~' src/reports/aging.js
  - run: sed -i 's~+= invoice\.total~+= balanceOf(invoice, today)~' src/reports/aging.js
  - run: sed -i 's~exports\.statusOf =~exports.balanceOf = require("./invoice/balance");\nexports.statusOf =~' src/index.js
  - run: npm test
  - say: balanceOf exported; status and aging use it. Tests pass.
