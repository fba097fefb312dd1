/** Numbers that only label something. Takes "Turn 3", "3번째 턴", "a.js:4", "line 4" and the "3." that opens a list item. */
export const LABELS =
  /\b(?:turn|step|line)s? *#?\d+|턴 *\d+|\d+ *(?:번째|턴)|^ *\d+[.)] +(?=\S)|(?<=\.[a-z]{1,4}):\d+/gim;

/** Takes "20000", "20,000", "20 000", "20_000" and "-1.5"; leaves the digits of "base64". */
const NUMBER = /(?<![\w.])-?(?:\d{1,3}(?:[,_ \u00a0\u202f]\d{3})+(?!\d)|\d+)(?:\.\d+)?/g;

/** Many languages write twenty thousand as "20.000". */
const DOTTED = /^-?[1-9]\d{0,2}\.\d{3}$/;

/** The numbers that a text states in digits, in order. One that can be read in two ways comes in both. */
export function numbersIn(text: string): number[] {
  const written = text.replace(LABELS, " ").match(NUMBER) ?? [];
  return written.flatMap((digits) => {
    const plain = digits.replace(/[^\d.-]/g, "");
    return (DOTTED.test(digits) ? [plain, plain.replace(".", "")] : [plain]).map(Number);
  });
}

/** Whether a text is one number, apart from Markdown marks and a full stop. */
export function isOneNumber(text: string): boolean {
  return (
    text.replace(LABELS, " ").match(NUMBER)?.length === 1 &&
    /^[\s*`"]*\.?[\s*`"]*$/.test(text.replace(NUMBER, ""))
  );
}
