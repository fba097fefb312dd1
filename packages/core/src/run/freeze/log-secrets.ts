/** Removes the secrets from a log that came from someone else's machine, of which none is known by value. */
import { mapStrings } from "@dhelix-e2e/base";
import { SecretMasker } from "@dhelix-e2e/fixtures";
import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

/** Secretlint's comments can switch its rules off, and a log must not. */
const SCANNERS = rules
  .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
  .map((rule) => ({ id: rule.meta.id, rule }));

/** A name and its value, as in a shell, a settings file, code, a query or an `Authorization` header. */
const ASSIGNMENT =
  /(?<![\w-])(?<name>[\w-]{3,80})(?=(?<sign>["']? ?[=:] ?|(?<=Bearer) )(?:["'](?<quoted>[^\s"'$<{][^\s"']{5,500})["']|(?<bare>[^\s"'`$<{(][^\s"'`]{5,500})))/g;
const SECRET_WORD = /(?:secret|token|passw(?:or)?d|^pass|^bearer|apikey)$/;
/** Letters and digits, with none of the punctuation of a call, a path or an address. */
const OPAQUE = /^(?=.*\d)(?=.*[a-z])[\w+=!@#%^&*~-][\w+/=!@#%^&*~-]*$/i;

const wordsOf = (name: string): string[] =>
  name
    .replace(/(?<=[a-z])(?=[A-Z])/g, "_")
    .toLowerCase()
    .split(/[_-]+/);

/** A `key` by itself is as a rule that of a map. */
function saysSecret(name: string): boolean[] {
  return wordsOf(name).map(
    (word, at) => SECRET_WORD.test(word) || (word === "key" && at > 0) || name.endsWith("KEY"),
  );
}

/** Takes `DB_PASSWORD=hunter`, `apiKey: "…"` and `password: hunter22`; leaves `token = env.TOKEN` and `TOKEN_LIMIT=100000`. */
function assignedSecrets(content: string): string[] {
  return [...content.matchAll(ASSIGNMENT)].flatMap(({ groups = {} }) => {
    const { name = "", sign, quoted, bare = "" } = groups;
    const words = saysSecret(name);
    if (!words.includes(true)) return [];
    const value = quoted ?? bare;
    // In code, as in `sortKey: "createdAt"`, most keys are no secret.
    const isCodeKey = /(?<!api_?)Key$/i.test(name) && /[a-z]/.test(name);
    const isLiteral = quoted === undefined ? sign === "=" && !/[a-z]/.test(name) : !isCodeKey;
    return (isLiteral && words.at(-1)) || OPAQUE.test(value) ? [value] : [];
  });
}

async function secretsIn(content: string): Promise<string[]> {
  const { messages } = await lintSource({
    source: { content, filePath: "log.txt", ext: ".txt", contentType: "text" },
    options: { config: { rules: SCANNERS }, noPhysicFilePath: true },
  });
  const assigned = assignedSecrets(content);
  const found = [...messages.map(({ range }) => content.slice(...range)), ...assigned];
  // A plain word, such as "string" or "example", would be replaced wherever it stands.
  return found.filter((secret) => !/^[a-z]{0,11}$/.test(secret) && !secret.includes("REDACTED"));
}

/** Each secret gets one stand-in everywhere, so that an edit still fits its file. */
export async function withoutSecrets<T>(log: T): Promise<{ clean: T; hadSecrets: boolean }> {
  const masker = new SecretMasker([], {});
  const texts = new Set<string>();
  const masked = mapStrings(log, (text) => {
    const clean = masker.text(text);
    texts.add(clean);
    return clean;
  });
  const secrets = [...new Set(await secretsIn([...texts].join("\n\n")))];
  secrets.sort((a, b) => b.length - a.length);
  // They are numbered, since a password could be guessed from its hash.
  const standIn = (at: number): string => `REDACTED${String(at).padStart(8, "0")}`;
  const clean = mapStrings(masked, (text) =>
    // The masker has learnt some secrets only after texts that hold them.
    secrets.reduce((rest, one, at) => rest.replaceAll(one, standIn(at)), masker.text(text)),
  );
  return { clean, hadSecrets: masker.hasMasked || secrets.length > 0 };
}
