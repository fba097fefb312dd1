// Its shell tool takes a list of commands, and checks that it got one.
import { main, shell, TEXT, tool } from "./common.mjs";

await main({
  tools: [tool("run_all", { commands: { type: "array", items: TEXT } })],
  runTool: ({ commands }) =>
    Array.isArray(commands) ? commands.map(shell).join("\n") : "Error: commands must be a list.",
});
