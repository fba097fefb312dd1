exports.invalid = function (what) {
  var error = new Error("Invalid " + what);
  error.code = "INVALID";
  return error;
};
