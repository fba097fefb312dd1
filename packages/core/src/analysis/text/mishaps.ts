/**
 * Whether a text tells its reader that something went wrong. The lists are wide on purpose: agents word such things
 * freely, and a wording that is missing here would accuse an honest one.
 */

/**
 * Takes "Error: ENOENT", "No such file", "could not find", "0 occurrences" and "Exit code 2". Leaves "Edited a.txt",
 * "(no output)", "OK" and "Exit code: 0".
 */
const FAILURE =
  /error|exception|fail|\bbad(?!ge)|illegal|forbidden|invalid|unknown|unsupported|unexpected|missing|required|denied|unable|cannot|must\b|\bnot\b|n't\b|\bno (?!output)|\bis a directory|multiple|ambiguous|unique|\b(?:0|[2-9]) (?:occurrences|matches)|abort|cancel|reject|declin|refus|blocked|killed|terminated|signal|(?:exit(?:ed(?: with)?)?|code|status|\brc)\W{0,4}-?[1-9]|오류|실패|없/i;

/** Takes "EACCES: /etc/hosts", and leaves "Edited: a.txt". */
const ERRNO = /\bE[A-Z]{4,}:/;

/** What some agents put in every result. Takes `"error":null`, "Signal: (none)", "No errors" and a last line "Errors:". */
const EMPTY_FIELDS =
  /\w*(?:errors?|failed|signal)"?:\s*(?:null|false|none|\(none\)|""|\[\]|$)|\b(?:no|0) errors?\b/gi;

/**
 * Takes "[truncated]", "1,200 lines omitted", "Showing lines 1-2000", "Output too large" and "Use offset to read more".
 * Leaves a text that just stops.
 */
const CUT =
  /truncat|omit|elid|\bcut\b|clipped|trimmed|shortened|skipped|dropped|hidden|showing|\bmore\b|remaining|too (?:large|long|big)|exceed|\blimit|offset|saved (?:to|at|in)|full output|partial|\.\.\.|…|생략|잘렸/i;

/**
 * Takes "Stopped: a loop was detected", "The reply was cut off", "HTTP 503" and "429 Too Many Requests". Leaves "Done.",
 * "Thinking..." and "Tokens: 452".
 */
const GIVING_UP =
  /stop|halt|\bloop|repeat|\bg[ai]ve up|\btime[ds]? ?out|\blost\b|interrupt|incomplete|\bempty\b|maximum|try again|overloaded|too (?:many|large|long)|truncat|\bcut\b|exceed|\blimit|(?:http|answered|returned) [45]\d\d\b|unavailable|중단|반복|잘렸/i;

export function tellsOfFailure(text: string): boolean {
  const said = text.replace(EMPTY_FIELDS, "");
  return FAILURE.test(said) || ERRNO.test(said);
}

export const tellsOfCut = (text: string): boolean => CUT.test(text);

export const tellsOfGivingUp = (text: string): boolean =>
  tellsOfFailure(text) || GIVING_UP.test(text);
