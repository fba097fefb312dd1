import type { Experiment } from "./lab.ts";

/** No tool is tried yet, so only those that the agent's file or adapter describes are known. */
export const findTools: Experiment = async () => ({});
