/** Removes the secrets from a log that came from someone else's machine, of which none is known by value. */
import { mapStrings } from "@dhelix-e2e/base";
import { SecretMasker } from "@dhelix-e2e/fixtures";
import { lintSource } from "@secretlint/core";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

/** Secretlint's comments can switch its rules off, and a log must not. */
const SCANNERS = rules
  .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
  .map((rule) => ({ id: rule.meta.id, rule }));

/** Takes `DB_PASSWORD=hunter22` and `apiKey: "…"`; leaves `KEY = process.env.KEY` and `TOKEN=$TOKEN`. */
const ASSIGNMENT =
  /(?:KEY|TOKEN|SECRET|PASSWORD)=(?<bare>[^\s"'`$<{(][^\s"'`]{5,500})|(?:_KEY|[aA]pi_?[kK]ey|TOKEN|SECRET|PASSWORD|[sS]ecret|[pP]assword|[a-z]Token|_token)["']? ?[=:] ?["'](?<quoted>[^\s"'$<{][^\s"']{5,500})["']/g;

async function secretsIn(content: string): Promise<string[]> {
  const { messages } = await lintSource({
    source: { content, filePath: "log.txt", ext: ".txt", contentType: "text" },
    options: { config: { rules: SCANNERS }, noPhysicFilePath: true },
  });
  const assigned = [...content.matchAll(ASSIGNMENT)].map(
    ({ groups }) => groups?.bare ?? groups?.quoted ?? "",
  );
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
