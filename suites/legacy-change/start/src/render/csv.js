var csv = require("../util/csv");
var money = require("../util/money");

module.exports = function toCsv(invoice) {
  var rows = invoice.lines.map(function (line) {
    return csv.row([invoice.number, invoice.customer.name, line.name, line.units, money.plain(line.amount)]);
  });
  return ["invoice,customer,product,units,amount"].concat(rows).join("\r\n") + "\r\n";
};
