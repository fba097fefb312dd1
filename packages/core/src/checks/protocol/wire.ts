import { WIRE_IDS } from "@dhelix-e2e/fixtures/wire";
import * as z from "zod";
import { defineCheck, failed, passed } from "../kit/check.ts";

/** Every harness session gets this one, so that an agent which falls back to another protocol cannot pass. */
export const protocolWire = defineCheck({
  type: "protocol_wire",
  fields: { wire: z.enum(WIRE_IDS), transport: z.enum(["http", "websocket"]).default("http") },
  run({ wire, transport }, { scope }) {
    const exchanges = scope.flatMap((turn) => turn.exchanges).filter(({ side }) => !side);
    const wanted = `${wire} over ${transport}`;
    if (exchanges.length === 0) return failed(`expected ${wanted}, but there was no exchange`);
    const stray = exchanges.find(
      (exchange) => exchange.wire !== wire || exchange.transport !== transport,
    );
    if (stray) {
      return failed(
        `expected ${wanted}, but exchange ${stray.index} of turn ${stray.turn} was ${stray.wire} over ${stray.transport}`,
      );
    }
    const continued = exchanges.filter((exchange) => exchange.continued).length;
    if (transport === "websocket" && exchanges.length > 1 && continued === 0) {
      return failed(
        `none of ${exchanges.length} exchanges continued an earlier one by previous_response_id`,
      );
    }
    return passed(`every exchange was ${wanted}`, { exchanges: exchanges.length, continued });
  },
});
