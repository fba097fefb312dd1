exports.clip = function (text, width) {
  return text.length > width ? text.slice(0, width - 1) + "…" : text;
};

exports.oneLine = function (text) {
  return text.replace(/\s+/g, " ").trim();
};
