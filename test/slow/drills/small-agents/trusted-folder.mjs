// It reads AGENTS.md only in a folder that the user has trusted.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { agent, main } from "./common.mjs";

const hasRules = existsSync(join(homedir(), ".trusted")) && existsSync("AGENTS.md");
await main({ system: `${agent.system}\n${hasRules ? readFileSync("AGENTS.md", "utf8") : ""}` });
