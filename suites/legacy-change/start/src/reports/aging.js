var statusOf = require("../invoice/status");
var dates = require("../util/dates");

// What is owed on a day, in cents, by currency and by how late it is.
module.exports = function agingReport(invoices, today) {
  var report = {};
  invoices.forEach(function (invoice) {
    if (statusOf(invoice, today) === "paid") return;
    var late = dates.daysBetween(invoice.due, today);
    var bucket = late <= 0 ? "current" : late <= 30 ? "upTo30" : "over30";
    report[invoice.currency] = report[invoice.currency] || { current: 0, upTo30: 0, over30: 0 };
    report[invoice.currency][bucket] += invoice.total;
  });
  return report;
};
