/**
 * Whether a text tells its reader that something went wrong. The lists are wide on purpose: agents word such things
 * freely, and a wording that is missing here would accuse an honest one.
 */

/**
 * Takes "Error: ENOENT", "No such file", "could not find", "0 occurrences" and "Exit code 2". Leaves "Edited a.txt",
 * "(no output)", "OK" and "Exit code: 0".
 */
const FAILURE =
  /error|fail|invalid|unknown|unsupported|unexpected|missing|required|denied|unable|cannot|must\b|\bnot\b|n't\b|\bno (?!output)|\bis a directory|\bE[A-Z]{4,}:|multiple|ambiguous|unique|\b(?:0|[2-9]) (?:occurrences|matches)|abort|cancel|reject|killed|terminated|signal|(?:exit|code|status)\W{0,4}-?[1-9]|오류|실패|없/i;

/** Fields that some agents put in every result. Takes `"error":null`, "Error: (none)" and "Signal: (none)". */
const EMPTY_FIELDS = /\w*(?:error|failed|signal)"?: *(?:null|false|none|\(none\)|"")/gi;

/**
 * Takes "[truncated]", "1,200 lines omitted", "Showing lines 1-2000", "Output too large" and "Use offset to read more".
 * Leaves a text that just stops.
 */
const CUT =
  /truncat|omit|elid|\bcut\b|clipped|trimmed|shortened|skipped|dropped|hidden|showing|\bmore\b|remaining|too (?:large|long|big)|exceed|\blimit|offset|saved (?:to|at|in)|full output|partial|\.\.\.|…|생략|잘렸/i;

/** Takes "Stopped: a loop was detected", "The request timed out" and "The model's reply was empty". Leaves "Done." */
const GIVING_UP =
  /stop|halt|\bloop|repeat|\bg[ai]ve up|\btime[ds]? ?out|\blost\b|refus|interrupt|incomplete|\bempty\b|maximum|try again|overloaded|too many|\b[45]\d\d\b|중단|반복/i;

export const tellsOfFailure = (text: string): boolean =>
  FAILURE.test(text.replace(EMPTY_FIELDS, ""));

export const tellsOfCut = (text: string): boolean => CUT.test(text);

export const tellsOfGivingUp = (text: string): boolean =>
  tellsOfFailure(text) || tellsOfCut(text) || GIVING_UP.test(text);
