var countries = require("../config/countries");

// A business in another country of the EU accounts for the tax itself.
module.exports = function isExempt(customer) {
  return Boolean(customer.vatId) && customer.country !== "DE" && countries[customer.country].eu;
};
