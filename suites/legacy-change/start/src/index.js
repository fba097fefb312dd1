exports.createInvoice = require("./invoice/build");
exports.statusOf = require("./invoice/status");
exports.toText = require("./render/text");
exports.toCsv = require("./render/csv");
exports.toJson = require("./render/json");
exports.agingReport = require("./reports/aging");
exports.revenueReport = require("./reports/revenue");
exports.exportV1 = require("./legacy/export-v1");
