var countries = require("../config/countries");
var defaults = require("../config/defaults");
var validate = require("../customers/validate");
var discountOf = require("../pricing/coupons");
var priceLines = require("../pricing/lines");
var spread = require("../pricing/spread");
var shippingCost = require("../shipping/cost");
var taxOf = require("../tax/compute");
var collections = require("../util/collections");
var errors = require("../util/errors");
var dueDate = require("./due");
var invoiceNumber = require("./number");

function bySku(a, b) {
  return a.sku < b.sku ? -1 : a.sku > b.sku ? 1 : 0;
}

module.exports = function createInvoice(order, options) {
  var settings = collections.extend(collections.extend({}, defaults), options);
  var customer = order.customer;
  validate(customer);
  if (!order.items || order.items.length === 0) throw errors.invalid("items");

  var currency = countries[customer.country].currency;
  var lines = priceLines(order.items.sort(bySku), currency);
  var amounts = lines.map(function (line) {
    return line.amount;
  });
  var goods = collections.sum(amounts);
  var discount = discountOf(order.coupon, goods);
  spread(discount, amounts).forEach(function (share, i) {
    lines[i].discount = share;
    lines[i].tax = taxOf(lines[i], customer);
  });
  var tax = collections.sum(lines, function (line) {
    return line.tax;
  });
  var shipping = shippingCost(lines, goods - discount, customer.country, currency, settings.shipping);

  return {
    number: invoiceNumber(order, settings.prefix),
    date: order.date,
    due: dueDate(order.date, customer),
    customer: customer,
    currency: currency,
    lines: lines,
    goods: goods,
    discount: discount,
    shipping: shipping,
    tax: tax,
    total: goods - discount + shipping + tax,
  };
};
