var pad = require("../../vendor/pad");

module.exports = function invoiceNumber(order, prefix) {
  return prefix + "-" + order.date.slice(0, 4) + "-" + pad.left(order.id, 5, "0");
};
