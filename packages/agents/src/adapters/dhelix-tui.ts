import { type TerminalSettings, terminalProtocol, terminalSchema } from "../terminal/protocol.ts";
import { requirePty } from "../terminal/pty.ts";
import type { Adapter } from "./adapter.ts";
import { dhelix, gatewayEnvironment, neutralModelName } from "./dhelix.ts";

const ID = "dhelix-tui";

const SCREEN = {
  // The right end of the status bar, "● ready │". The same word in a reply has no border after it.
  ready: String.raw`ready[^│\n]*│\n\s*└─`,
  // The status bar while it connects to MCP servers.
  busy: "MCP 연결 중",
  // The first line of its banner: a rounded box that begins with an icon and "Error:" or "Recovery:".
  error: String.raw`(?<=─╮\n\s*│ \S+ +)(Error|Recovery): .*`,
  permission: {
    // It shows a call's arguments whole, so its heading may have scrolled away. The screen then begins inside its box.
    prompt: "(Permission required|(?<![^]) *│)[^▸]*?(?=(▸ )?Allow once[ ▸]+Allow for session)",
    allow: [{ waitFor: "▸ Allow once" }, "enter"],
    deny: ["left", { waitFor: "▸ Deny" }, "enter"],
  },
  // Escape is meant to cancel too, but does nothing in 0.2.0.
  interrupt: ["ctrl+c"],
  queue: ["enter"],
  resume: ["--continue"],
};

/** Made on demand, since every command loads all adapters. */
export const terminalSettings = (): TerminalSettings => terminalSchema.parse(SCREEN);

/** dhelix as people use it: in its terminal interface, where it streams, asks for permission and has commands. */
export const dhelixTui: Adapter = {
  ...dhelix,
  id: ID,
  async locate(search) {
    const install = await dhelix.locate(search);
    if (!install) return undefined;
    requirePty(ID, search.env.PATH);
    return { ...install, id: ID, adapter: ID, selector: ["--agent", ID, ...install.selector] };
  },
  get output() {
    return terminalProtocol(terminalSettings());
  },
  means: ["keys", "interrupt", "kill", "permission", "type"],
  setup: (context) => ({
    args: ["-m", neutralModelName(context.model)],
    env: gatewayEnvironment(context),
  }),
};
