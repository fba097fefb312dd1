var countries = require("../config/countries");
var errors = require("../util/errors");

module.exports = function validate(customer) {
  if (!customer || !customer.name) throw errors.invalid("customer");
  if (!countries[customer.country]) throw errors.invalid("country " + customer.country);
};
