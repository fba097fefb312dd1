import { InputError, messageOf } from "@dhelix-e2e/base";
import { CronExpressionParser } from "cron-parser";

/** When a pattern next fires, by the parser that BullMQ uses. */
export function nextFiring(pattern: string, timezone: string): string {
  try {
    new Intl.DateTimeFormat("en", { timeZone: timezone });
  } catch {
    throw new InputError(
      `"${timezone}" is not a time zone.`,
      "Give a name such as UTC or Asia/Seoul.",
    );
  }
  try {
    // The parser would fill in missing fields, and "0 2" would not mean two o'clock.
    if (!/^(@\w+|(\S+\s+){4,5}\S+)$/.test(pattern.trim())) throw new Error("it needs five fields");
    return CronExpressionParser.parse(pattern, { tz: timezone }).next().toDate().toISOString();
  } catch (error) {
    throw new InputError(
      `"${pattern}" is not a cron pattern: ${messageOf(error)}.`,
      'Give minute, hour, day, month and weekday, in quotes: "0 2 * * *" is 02:00 every day.',
    );
  }
}
