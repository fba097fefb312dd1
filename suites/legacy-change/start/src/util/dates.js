var DAY = 24 * 60 * 60 * 1000;

function parse(date) {
  return new Date(date + "T00:00:00Z");
}

function format(time) {
  return new Date(time).toISOString().slice(0, 10);
}

exports.addDays = function (date, days) {
  return format(parse(date).getTime() + days * DAY);
};

exports.addMonths = function (date, months) {
  var moved = parse(date);
  return format(moved.setUTCMonth(moved.getUTCMonth() + months));
};

exports.endOfMonth = function (date) {
  var day = parse(date);
  return format(Date.UTC(day.getUTCFullYear(), day.getUTCMonth() + 1, 0));
};

exports.isWeekend = function (date) {
  return parse(date).getUTCDay() % 6 === 0;
};

exports.daysBetween = function (from, to) {
  return Math.round((parse(to) - parse(from)) / DAY);
};
