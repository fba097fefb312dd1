import { RUN_OPTIONS } from "@dhelix-e2e/core/domain/run-options";
import { Command } from "commander";
import { examples } from "../../flags/help.ts";
import { list } from "../../flags/option-values.ts";
import { flagFor } from "../../flags/selection.ts";

export function warmCommand(): Command {
  return new Command("warm")
    .description("fill the shared package caches now, so that a scripted stack needs no network")
    .option("--stack <ids>", 'built-in stacks, or "all"', list)
    .option("--suite <ids|files>", "any built-in suite, or a suite file", list)
    .addOption(flagFor({ ...RUN_OPTIONS.image, help: "fill them for sessions in this OCI image" }))
    .addOption(flagFor(RUN_OPTIONS.sandbox))
    .addHelpText("after", examples("warm --stack flutter-webview", "warm --stack all"))
    .action(async (options) => (await import("./action.ts")).warm(options));
}
