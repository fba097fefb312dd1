// `npm run bench [-- ROW...]`: installs the peers, then measures with an empty environment and only loopback.

import { spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { cpus, tmpdir, totalmem } from "node:os";
import { dirname, join } from "node:path";
import { removeTree } from "../packages/sandbox/src/workspace/remove.ts";
import type { Row } from "./measure.ts";
import { installPeers, PEERS } from "./peers.ts";
import { rulesOverhead, wholeAudits } from "./rows/audit.ts";
import { freezingLog } from "./rows/freeze-log.ts";
import { cassetteSize, gatewayThroughput, passThrough } from "./rows/gateway.ts";
import { daemonMemory, scaling } from "./rows/growth.ts";
import { queueTasks } from "./rows/harbor-queue.ts";
import { warmImage } from "./rows/image.ts";
import { modelStart, serveThroughput } from "./rows/model.ts";
import { manyReplays, oneReplay } from "./rows/replay.ts";
import { openSendClose } from "./rows/session.ts";
import { stalls } from "./rows/stalls.ts";
import { startUp } from "./rows/start-up.ts";
import { warmTask } from "./rows/task.ts";
import { viewOpening } from "./rows/view.ts";
import { watchedDrill } from "./rows/watch.ts";

const ROWS: Record<string, () => Promise<Row[]>> = {
  "start-up": startUp,
  replay: oneReplay,
  "open-session": openSendClose,
  "many-replays": manyReplays,
  gateway: gatewayThroughput,
  "start-model": modelStart,
  serve: serveThroughput,
  "pass-through": passThrough,
  cassette: cassetteSize,
  memory: daemonMemory,
  scaling,
  audit: wholeAudits,
  rules: rulesOverhead,
  stalls,
  "freeze-log": freezingLog,
  image: warmImage,
  task: warmTask,
  "harbor-queue": queueTasks,
  view: viewOpening,
  watch: watchedDrill,
};

async function measureOffline(): Promise<void> {
  installPeers();
  const home = mkdtempSync(join(tmpdir(), "bench-"));
  const PATH = `${dirname(process.execPath)}:${process.env.PATH}:/usr/sbin`;
  const namespace = process.getuid?.() === 0 ? ["--net"] : ["--net", "--map-root-user"];
  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const { status } = spawnSync(
    "unshare",
    [...namespace, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...again],
    {
      env: {
        PATH,
        HOME: home,
        BENCH_PEERS: PEERS,
        BENCH_OFFLINE: "1",
        BENCH_DHELIX: process.env.BENCH_DHELIX,
      },
      stdio: "inherit",
    },
  );
  await removeTree(home);
  process.exitCode = status ?? 1;
}

async function measure(names: string[]): Promise<void> {
  const memory = Math.round(totalmem() / 2 ** 30);
  console.log(
    `Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, ${memory} GiB. Median (lowest to highest).\n`,
  );
  console.log("| Work | Measured | Beside | Result | Goal | Met |\n|---|---|---|---|---|---|");
  for (const name of names) {
    for (const { work, ours, baseline, result, goal = "", met } of (await ROWS[name]?.()) ?? []) {
      console.log(
        `| ${[work, ours, baseline, result, goal, met === undefined ? "" : met ? "yes" : "no"].join(" | ")} |`,
      );
    }
  }
}

const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !(name in ROWS));
if (unknown) {
  console.error(`Unknown row "${unknown}". Valid: ${Object.keys(ROWS).join(", ")}.`);
  process.exitCode = 2;
} else if (process.env.BENCH_OFFLINE) await measure(wanted.length > 0 ? wanted : Object.keys(ROWS));
else await measureOffline();
