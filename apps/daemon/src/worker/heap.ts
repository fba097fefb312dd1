import { setFlagsFromString } from "node:v8";

/**
 * On a machine with much memory, Node 24 lets garbage grow to ten times the 25 MiB that a daemon keeps alive.
 * These are set here, not at launch, so that they also hold under a service manager.
 */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=50");
}
