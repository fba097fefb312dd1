var currencies = require("../config/currencies");

exports.percent = function (cents, rate) {
  return Math.round((cents * rate) / 100);
};

exports.fromEuroCents = function (cents, currency) {
  return Math.round(cents * currencies[currency].perEuro);
};

exports.plain = function (cents) {
  return (cents / 100).toFixed(2);
};

exports.format = function (cents, currency) {
  return currencies[currency].symbol + exports.plain(cents);
};
