import { settleOptions } from "./options.ts";
import { asReceived } from "./request.ts";
import { serveModel } from "./server.ts";
import type { Model, ModelOptions } from "./types.ts";

/** Starts a model on loopback, which speaks all four protocols and applies the rules to what it is sent. Rejects with InputError. */
export async function startModel(options: ModelOptions = {}): Promise<Model> {
  const requests: Model["requests"] = [];
  const findings: Model["findings"] = [];
  const errors: unknown[] = [];
  const server = await serveModel(settleOptions(options), {
    onRequest: (generation) => requests.push(asReceived(generation)),
    onFinding: (finding) => findings.push(finding),
    onError: (error) => errors.push(error),
  });
  let closing: Promise<void> | undefined;
  function close(): Promise<void> {
    closing ??= server.close("unknown").then(() => {
      if (errors.length > 0) throw errors[0];
    });
    return closing;
  }
  return { ...server, requests, findings, close, [Symbol.asyncDispose]: close };
}
