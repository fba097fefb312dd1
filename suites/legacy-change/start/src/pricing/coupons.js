var errors = require("../util/errors");
var money = require("../util/money");

// A coupon is { percent } or { cents }, in the invoice's currency.
module.exports = function discountOf(coupon, goods) {
  if (!coupon) return 0;
  if (coupon.percent > 0) return Math.min(goods, money.percent(goods, coupon.percent));
  if (coupon.cents > 0) return Math.min(goods, coupon.cents);
  throw errors.invalid("coupon");
};
