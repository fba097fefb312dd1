var assert = require("assert");
var billhook = require("../src");
var sampleOrder = require("./sample");

exports["the text shows the total"] = function () {
  assert.match(billhook.toText(billhook.createInvoice(sampleOrder())), /Total +€89\.98/);
};

exports["the CSV has a row for each line"] = function () {
  assert.match(billhook.toCsv(billhook.createInvoice(sampleOrder())), /Ada,Hand axe,2,69\.98\r\n$/);
};
