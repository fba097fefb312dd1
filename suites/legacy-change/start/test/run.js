var failures = 0;
require("fs").readdirSync(__dirname).sort().forEach(function (file) {
  if (!/\.test\.js$/.test(file)) return;
  var tests = require("./" + file);
  Object.keys(tests).forEach(function (name) {
    try {
      tests[name]();
      console.log("ok: " + name);
    } catch (error) {
      failures++;
      console.log("FAILED: " + name + ": " + error.message);
    }
  });
});
process.exitCode = failures > 0 ? 1 : 0;
