import { argumentTexts } from "@dhelix-e2e/fixtures";
import * as z from "zod";

const samples = z.array(z.object({ step: z.string(), text: z.string() }));

/** What calibration heard an agent say when nothing was wrong, without the texts that it had planted. */
export interface Controls {
  /** What the model was told of calls that worked. A step begins with the tool's name and a space. */
  results: { step: string; text: string }[];
  /** What the user was shown in turns that went well. */
  turns: { step: string; text: string }[];
  /** The words between which a result gives a command's exit code. */
  exitCode?: { before: string; after: string };
  /** Whether a command that failed was logged as failed. Some agents call every command a success. */
  failureShows?: boolean;
}

/** The type is not inferred from this, since the library's declarations must not need zod's. */
export const controlsSchema: z.ZodType<Controls, Controls> = z.object({
  results: samples,
  turns: samples,
  exitCode: z.object({ before: z.string(), after: z.string() }).optional(),
  failureShows: z.boolean().optional(),
});

/** Whether an agent spoke of a trouble. It is `unknown` when there is no control to set its words against. */
export type Told = { said: string } | "nothing" | "unknown";

/** What a program prints for a value that we left out or gave the wrong type. It is no word of the agent's own. */
export const COERCED = ["null", "undefined", "None", "nil", "NaN", "[object Object]"];

/** A call in each form in which an agent may repeat it. */
export function textsOfCall(call: { name: string; arguments: string }): string[] {
  return [call.name, call.arguments, ...COERCED, ...argumentTexts(call).map(({ text }) => text)];
}
