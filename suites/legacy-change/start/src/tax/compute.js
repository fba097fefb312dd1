var lookup = require("../catalog/lookup");
var money = require("../util/money");
var isExempt = require("./exempt");
var rateOf = require("./rates");

module.exports = function taxOf(line, customer) {
  if (isExempt(customer)) return 0;
  return money.percent(line.amount - line.discount, rateOf(customer.country, lookup(line.sku).kind));
};
