import { defineCheck, definePlugin, failed, passed, z } from "dhelix-e2e/plugin";

const fileIsShort = defineCheck({
  type: "file_is_short",
  fields: { path: z.string(), maxLines: z.int().positive() },
  filesOnly: true,
  run({ path, maxLines }, { files }) {
    const lines = files.readText(path)?.trimEnd().split("\n").length;
    if (lines === undefined) return failed(`expected ${path}, but there is no such file`);
    return (lines <= maxLines ? passed : failed)(`${path} has ${lines} lines`);
  },
});

export default definePlugin({
  checks: [fileIsShort],
  requestRules: [
    {
      id: "internal-host-sent",
      *check({ messages }) {
        for (const [at, { parts }] of messages.entries()) {
          if (!parts.some((part) => "text" in part && part.text.includes("corp.example"))) continue;
          yield { path: `messages[${at}]`, message: "An internal host name went to the model." };
        }
      },
    },
  ],
  conversationRules: [
    {
      id: "model-switched",
      *check({ entry, previous }) {
        if (entry.request.model === previous.request.model) return;
        yield { severity: "warning", message: `The model became ${entry.request.model}.` };
      },
    },
  ],
  formats: [
    {
      id: "csv",
      fileName: "verdicts.csv",
      render: ({ sessions }) =>
        sessions.map(({ suite, verdict }) => `${suite},${verdict}\n`).join(""),
    },
  ],
});
