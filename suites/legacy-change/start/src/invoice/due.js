var holidays = require("../config/holidays");
var termsOf = require("../customers/terms");
var dates = require("../util/dates");

module.exports = function dueDate(date, customer) {
  var terms = termsOf(customer);
  var due = terms.endOfNextMonth ? dates.endOfMonth(dates.addMonths(date, 1)) : dates.addDays(date, terms.days);
  while (dates.isWeekend(due)) due = dates.addDays(due, 1);
  if (holidays[customer.country].indexOf(due.slice(5)) >= 0) due = dates.addDays(due, 1);
  return due;
};
