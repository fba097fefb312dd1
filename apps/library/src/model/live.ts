/** Stands in front of the user's own mock, or of a real service. It holds no key, and changes no request. */

import { InputError } from "@dhelix-e2e/base";
import { parseBaseUrl } from "@dhelix-e2e/core";
import { Redactor } from "@dhelix-e2e/fixtures";
import {
  endpointUrl,
  isLoopback,
  prepareUpstream,
  upstreamProtocol,
} from "@dhelix-e2e/fixtures/gateway";
import { passOn, relay } from "@dhelix-e2e/fixtures/standalone";
import type { Supply } from "./supply.ts";

const OWN_ROOT = /^\/v1(?=\/)/;

/** Throws InputError. */
export function inFrontOf(baseUrl: string, ownPort: number | undefined): Supply {
  const base = parseBaseUrl(baseUrl);
  if (isLoopback(base) && base.port === `${ownPort}`) {
    throw new InputError(
      `The base URL has port ${ownPort}, on which the model is to listen.`,
      "Choose another port.",
    );
  }
  prepareUpstream();
  const nothingHidden = new Redactor([]);
  return {
    openSource: () => ({
      answer(generation) {
        const { protocol, request, query = [], body, sentBody = body } = generation;
        // The client's key is for another vendor, and must not reach this one.
        if (upstreamProtocol(base, undefined, protocol) !== protocol) {
          throw new Error(
            `A client speaks ${protocol.id}, and the service at ${base.host} does not.`,
          );
        }
        const { model, stream } = request;
        const ownQuery = [...query].filter(([name]) => name !== "alt");
        const url = endpointUrl(base, false, { protocol, model, stream, query: ownQuery });
        return passOn(generation, { url, body: sentBody }, nothingHidden);
      },
    }),
    relay(request, response) {
      const [path = "", ...query] = (request.url ?? "").split("?");
      const url = new URL(base.origin);
      const root = base.pathname.replace(/\/+$/, "");
      url.pathname = /\/v\d\w*$/.test(root) ? path.replace(OWN_ROOT, () => root) : root + path;
      url.search = query.join("?");
      return relay(request, response, url);
    },
  };
}
