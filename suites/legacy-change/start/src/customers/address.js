var countries = require("../config/countries");
var text = require("../util/text");

module.exports = function address(customer) {
  return text.oneLine(customer.name) + ", " + countries[customer.country].name;
};
