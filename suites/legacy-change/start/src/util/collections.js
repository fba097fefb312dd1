exports.sum = function (list, pick) {
  return list.reduce(function (total, item) {
    return total + (pick ? pick(item) : item);
  }, 0);
};

exports.groupBy = function (list, keyOf) {
  var groups = {};
  list.forEach(function (item) {
    (groups[keyOf(item)] = groups[keyOf(item)] || []).push(item);
  });
  return groups;
};

// Copies source into target, and into the objects inside it.
exports.extend = function extend(target, source) {
  Object.keys(source || {}).forEach(function (key) {
    var isNested = typeof source[key] === "object" && typeof target[key] === "object";
    target[key] = isNested ? extend(target[key], source[key]) : source[key];
  });
  return target;
};
