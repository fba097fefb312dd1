/** Built as a file of its own. It is larger than the rest of the agent, and most sessions have no server. */
export { Client } from "@modelcontextprotocol/sdk/client/index.js";
export { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
export { ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
