var sum = require("../util/collections").sum;

// Shares an amount out in proportion to the weights.
module.exports = function spread(cents, weights) {
  var total = sum(weights);
  return weights.map(function (weight) {
    return Math.round((cents * weight) / total);
  });
};
