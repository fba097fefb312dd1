import { SANDBOX_MODES } from "@dhelix-e2e/core/sandbox/sandbox";
import { Command, Option } from "commander";
import { examples } from "../../flags/help.ts";
import { list } from "../../flags/option-values.ts";

export function warmCommand(): Command {
  return new Command("warm")
    .description("fill the shared package caches now, so that a scripted stack needs no network")
    .option("--stack <ids>", 'built-in stacks, or "all"', list)
    .option("--suite <ids|files>", "any built-in suite, or a suite file", list)
    .option("--image <ref>", "fill them for sessions in this OCI image")
    .addOption(new Option("--sandbox <mode>", "default: auto").choices(SANDBOX_MODES))
    .addHelpText("after", examples("warm --stack flutter-webview", "warm --stack all"))
    .action(async (options) => (await import("./action.ts")).warm(options));
}
