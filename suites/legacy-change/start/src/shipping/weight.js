var lookup = require("../catalog/lookup");
var sum = require("../util/collections").sum;

module.exports = function kilos(lines) {
  var grams = sum(lines, function (line) {
    return lookup(line.sku).grams * line.units;
  });
  return Math.ceil(grams / 1000);
};
