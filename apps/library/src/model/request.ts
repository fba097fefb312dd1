import { questionOf } from "@dhelix-e2e/fixtures";
import type { Generation } from "@dhelix-e2e/fixtures/gateway";
import type { ReceivedRequest } from "./types.ts";

export function asReceived(generation: Generation): ReceivedRequest {
  const { index, protocol, request, path, headers, body, sentBody = body } = generation;
  const prompt = questionOf(request);
  return { index, protocol: protocol.id, prompt, ...request, path, headers, body: sentBody };
}
