var lookup = require("../catalog/lookup");
var errors = require("../util/errors");
var money = require("../util/money");
var tierPercent = require("./tiers");

module.exports = function priceLines(items, currency) {
  return items.map(function (item) {
    if (!(item.units > 0) || item.units % 1 !== 0) throw errors.invalid("units");
    var product = lookup(item.sku);
    var listed = money.fromEuroCents(product.price, currency);
    var unit = money.percent(listed, 100 - tierPercent(item.units));
    return { sku: product.sku, name: product.name, units: item.units, unit: unit, amount: unit * item.units };
  });
};
