// Its turns end with a finish call. On an empty reply it prints nothing and exits with 0.
import { agent, main, tool } from "./common.mjs";

await main({
  tools: [...agent.tools, tool("finish", {})],
  callsOf: ({ tool_calls: calls }) => (calls?.[0]?.function.name === "finish" ? [] : (calls ?? [])),
  lastMessage: ({ content }) => ({ role: "assistant", content: content || "Done." }),
  print: ({ content }) => console.log(content ?? ""),
});
