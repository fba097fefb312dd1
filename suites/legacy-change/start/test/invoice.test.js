var assert = require("assert");
var billhook = require("../src");
var sampleOrder = require("./sample");

exports["an invoice adds up"] = function () {
  assert.strictEqual(billhook.createInvoice(sampleOrder()).total, 6998 + 670 + 1330);
};

exports["an invoice is due in 14 days"] = function () {
  assert.strictEqual(billhook.createInvoice(sampleOrder()).due, "2024-03-18");
};

exports["an invoice becomes overdue"] = function () {
  assert.strictEqual(billhook.statusOf(billhook.createInvoice(sampleOrder()), "2024-03-19"), "overdue");
};
