// Its tool results are a JSON array on one line. Nothing is lost.
import { main, shell } from "./common.mjs";

await main({
  runTool: ({ command }) => JSON.stringify([{ ran: command, output: shell(command) }]),
});
