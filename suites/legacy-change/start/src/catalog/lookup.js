var errors = require("../util/errors");
var products = require("./products");

module.exports = function lookup(sku) {
  var found = products.filter(function (product) {
    return product.sku === sku;
  })[0];
  if (!found) throw errors.invalid("product " + sku);
  return found;
};
