var errors = require("../util/errors");

var TERMS = { now: { days: 0 }, net14: { days: 14 }, net30: { days: 30 }, eom: { endOfNextMonth: true } };

module.exports = function termsOf(customer) {
  var terms = TERMS[customer.terms || "net14"];
  if (!terms) throw errors.invalid("terms " + customer.terms);
  return terms;
};
