var currencies = require("../config/currencies");
var collections = require("../util/collections");

// One line for each currency, without tax and shipping.
module.exports = function revenueReport(invoices) {
  var groups = collections.groupBy(invoices, function (invoice) {
    return invoice.currency;
  });
  return Object.keys(groups).sort().map(function (currency) {
    var cents = collections.sum(groups[currency], function (invoice) {
      return invoice.goods - invoice.discount;
    });
    return currency + " " + currencies[currency].symbol + (cents / 100).toFixed(2);
  });
};
