var money = require("../util/money");
var kilos = require("./weight");
var baseCost = require("./zones");

// The settings are in euro cents.
module.exports = function shippingCost(lines, net, country, currency, settings) {
  if (net >= money.fromEuroCents(settings.freeFrom, currency)) return 0;
  return money.fromEuroCents(baseCost(country) + kilos(lines) * settings.perKilo, currency);
};
