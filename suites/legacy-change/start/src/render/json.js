module.exports = function toJson(invoice) {
  return JSON.stringify({
    number: invoice.number,
    due: invoice.due,
    currency: invoice.currency,
    total: invoice.total / 100,
  });
};
