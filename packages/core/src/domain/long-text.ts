/** Text in a suite or script that would be too long to write out. */
import * as z from "zod";

const MAX_LENGTH = 4 * 1024 * 1024;
const COUNTER = "{{n}}";

/** `text` with each `{{n}}` replaced. */
export const numbered = (text: string, n: number): string => text.replaceAll(COUNTER, `${n}`);

const repeated = z
  .strictObject({
    repeat: z
      .int()
      .positive()
      .max(MAX_LENGTH)
      .describe("How often the text is repeated. The result may be 4 MiB long."),
    text: z.string().min(1).describe("The text, in which `{{n}}` counts from 1."),
  })
  .refine(({ repeat, text }) => repeat * text.length <= MAX_LENGTH, "would be over 4 MiB long");

/** Plain text, `{ repeat, text }`, or a list of those, which are joined. */
export const longText = z.union([
  z.string(),
  repeated,
  z.array(z.union([z.string(), repeated])).max(16),
]);

export type LongText = z.infer<typeof longText>;

export function writtenOut(given: LongText): string {
  if (typeof given === "string") return given;
  if (Array.isArray(given)) return given.map(writtenOut).join("");
  return Array.from({ length: given.repeat }, (_, at) => numbered(given.text, at + 1)).join("");
}
