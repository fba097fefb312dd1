module.exports = function checksum(text) {
  var total = 0;
  for (var i = 0; i < text.length; i++) total = (total * 31 + text.charCodeAt(i)) % 99991;
  return total;
};
