import { argumentTexts } from "@dhelix-e2e/fixtures";
import * as z from "zod";

const samples = z.array(z.object({ step: z.string(), text: z.string() }));

/** What calibration heard an agent say when nothing was wrong, without the texts that it had planted. */
export const controlsSchema = z.object({
  /** What the model was told of calls that worked. A step begins with the tool's name and a space. */
  results: samples,
  /** What the user was shown in turns that went well. */
  turns: samples,
  /** The words between which a result gives a command's exit code. */
  exitCode: z.object({ before: z.string(), after: z.string() }).optional(),
  /** Whether a command that failed was logged as failed. Some agents call every command a success. */
  failureShows: z.boolean().optional(),
});

export type Controls = z.infer<typeof controlsSchema>;

/** Whether an agent spoke of a trouble. It is `unknown` when there is no control to set its words against. */
export type Told = { said: string } | "nothing" | "unknown";

/** What a program prints for a value that we left out or gave the wrong type. It is no word of the agent's own. */
export const COERCED = ["null", "undefined", "None", "nil", "NaN", "[object Object]"];

/** A call in each form in which an agent may repeat it. */
export function textsOfCall(call: { name: string; arguments: string }): string[] {
  return [call.name, call.arguments, ...COERCED, ...argumentTexts(call).map(({ text }) => text)];
}
