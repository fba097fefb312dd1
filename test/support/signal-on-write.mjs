// Preloaded into the CLI: sends it $SIGNAL as soon as it has written a file whose path holds $SIGNAL_AT.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const write = fs.writeFileSync;
fs.writeFileSync = (path, ...rest) => {
  write(path, ...rest);
  if (!String(path).includes(process.env.SIGNAL_AT)) return;
  fs.writeSync(2, "signalled\n");
  process.kill(process.pid, process.env.SIGNAL);
};
syncBuiltinESMExports();
