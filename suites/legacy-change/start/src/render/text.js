var pad = require("../../vendor/pad");
var address = require("../customers/address");
var money = require("../util/money");
var text = require("../util/text");

module.exports = function toText(invoice) {
  function row(label, cents) {
    return pad.right(text.clip(label, 24), 24) + pad.left(money.format(cents, invoice.currency), 12);
  }
  var rows = invoice.lines.map(function (line) {
    return row(line.units + " x " + line.name, line.amount);
  });
  if (invoice.discount > 0) rows.push(row("Less coupon", invoice.discount));
  rows.push(row("Shipping", invoice.shipping), row("Tax", invoice.tax), row("Total", invoice.total));
  return [invoice.number, address(invoice.customer)].concat(rows, "Due " + invoice.due).join("\n");
};
