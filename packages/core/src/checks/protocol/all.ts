import type { Check } from "../kit/check.ts";
import { protocolEvents } from "./events.ts";
import { ROUND_TRIP_CHECKS } from "./round-trip.ts";
import { protocolWire } from "./wire.ts";

export const PROTOCOL_CHECKS: readonly Check[] = [
  protocolEvents,
  ...ROUND_TRIP_CHECKS,
  protocolWire,
];
