/**
 * Runs first inside a network namespace: `relay SOCKET_FOLDER COMMAND...`. Each socket in the folder is named
 * after a loopback port and leads out of the namespace. It serves those ports, then runs the command.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { constants } from "node:os";
import { join } from "node:path";
import { forwardingServer } from "./forward.ts";

const [folder = "", program = "", ...args] = process.argv.slice(2);

for (const name of readdirSync(folder)) {
  await once(
    forwardingServer({ path: join(folder, name) }).listen(Number(name), "127.0.0.1"),
    "listening",
  );
}

spawn(program, args, { stdio: "inherit" })
  .on("error", (error) => {
    console.error(`${program}: ${error.message}`);
    process.exit(127);
  })
  .on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal ?? "SIGKILL"]));
