// Its tools have no English names. It runs only a reply's first call, and goes on until the model calls `fertig`.
import { spawnSync } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { isAbsolute } from "node:path";

const text = { type: "string" };
const object = (properties, required = Object.keys(properties)) => ({
  type: "object",
  properties,
  required,
});
const SCHEMAS = {
  fertig: object({ antwort: text }),
  anfuegen: object({ ziel: text, inhalt: text }),
  datei: object(
    {
      tu: { enum: ["zeige", "lege_an", "tausche"] },
      ziel: text,
      inhalt: text,
      alt: text,
      neu: text,
    },
    ["tu", "ziel"],
  ),
  starte: object({ grund: text, auftrag: object({ woerter: { type: "array", items: text } }) }),
};
const tools = Object.entries(SCHEMAS).map(([name, parameters]) => ({
  type: "function",
  function: { name, description: name, parameters },
}));

const TOOLS = {
  anfuegen: ({ ziel, inhalt }) => appendFileSync(ziel, inhalt),
  datei({ tu, ziel, inhalt, alt, neu }) {
    if (!isAbsolute(ziel)) throw new Error("kein ganzer Pfad");
    if (tu === "lege_an") return writeFileSync(ziel, inhalt);
    const before = readFileSync(ziel, "utf8");
    if (tu === "zeige") return before;
    if (!before.includes(alt)) throw new Error("nicht gefunden");
    return writeFileSync(ziel, before.replace(alt, neu));
  },
  starte({ auftrag: { woerter } }) {
    const { stdout, stderr, status, error } = spawnSync(woerter[0], woerter.slice(1));
    if (error) throw error;
    return `${stdout}${stderr}\nRückgabe: ${status}`;
  },
};

function resultOf({ name, arguments: json }) {
  try {
    return TOOLS[name](JSON.parse(json)) ?? "Erledigt.";
  } catch (error) {
    return `Fehler: ${error.message}`;
  }
}

const messages = [{ role: "user", content: process.argv[2] }];
for (let nudges = 0; nudges < 3; ) {
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}` },
    body: JSON.stringify({ model: process.env.OPENAI_MODEL, messages, tools }),
  });
  const { content, tool_calls: [call] = [] } = (await response.json()).choices[0].message;
  if (call?.function.name === "fertig") {
    console.log(JSON.parse(call.function.arguments).antwort);
    break;
  }
  messages.push({ role: "assistant", content, tool_calls: call && [call] });
  if (call)
    messages.push({ role: "tool", tool_call_id: call.id, content: resultOf(call.function) });
  else messages.push({ role: "user", content: `Rufe ein Werkzeug auf (${++nudges}).` });
}
