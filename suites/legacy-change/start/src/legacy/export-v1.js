var csv = require("../util/csv");
var dates = require("../util/dates");
var money = require("../util/money");
var checksum = require("./checksum");

module.exports = function exportV1(invoice) {
  var purgeOn = dates.addMonths(invoice.date, 1);
  var record = csv.row([invoice.number, invoice.customer.name, money.plain(invoice.total), purgeOn]);
  return record + ";" + checksum(record);
};
