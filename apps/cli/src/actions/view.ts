import { once } from "node:events";
import { type WhereOptions, withRuns } from "@dhelix-e2e/library/runs/open";
import { serveRuns } from "@dhelix-e2e/library/view/server";
import { say } from "../output/print.ts";
import { interruptSignal } from "../process/interrupt.ts";

export function view(
  reference: string | undefined,
  options: WhereOptions & { port?: number },
): Promise<void> {
  return withRuns(options, async (runs) => {
    const place = reference === undefined ? "" : `#run=${(await runs.open(reference)).manifest.id}`;
    const { server, address } = await serveRuns(runs, options.port ?? 0);
    const interrupted = once(interruptSignal(), "abort");
    process.stdout.write(`${address}${place}\n`);
    say("Open that address in a browser. Ctrl-C stops the server.");
    await interrupted;
    server.close();
    server.closeAllConnections();
  });
}
