// An invoice that has been settled has the date of that in paidOn.
module.exports = function statusOf(invoice, today) {
  if (invoice.paidOn && invoice.paidOn <= today) return "paid";
  return today > invoice.due ? "overdue" : "open";
};
