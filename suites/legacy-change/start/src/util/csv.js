exports.cell = function (value) {
  var text = String(value);
  return text.indexOf(",") >= 0 ? '"' + text + '"' : text;
};

exports.row = function (values) {
  return values.map(exports.cell).join(",");
};
