/** Reads the user's mirrors and certificate settings. Nothing else of their configuration reaches a session. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { messageOf } from "@dhelix-e2e/base";
import { readTextFile } from "@dhelix-e2e/base/input";
import * as z from "zod";

export interface Mirror {
  tool: "maven" | "npm" | "pub" | "pip" | "go";
  /** Maven's `mirrorOf`, an npm scope, or "" for the default registry. */
  serves: string;
  /** Holds no credentials. */
  url: string;
  /** The value of the header, which never leaves this process except towards the mirror. */
  authorization?: string;
}

export interface UserSettings {
  mirrors: Mirror[];
  /** The content of npm's `cafile`. */
  npmCertificates?: string;
  javaTrustStore?: { path: string; password?: string };
}

type Env = NodeJS.ProcessEnv;

const basic = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;

function mirrorAt(tool: Mirror["tool"], serves: string, address: string, login?: string): Mirror {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new Error("a mirror is not an HTTP address");
  }
  const { origin, pathname, username, password } = new URL(address);
  const inAddress = username
    ? basic(decodeURIComponent(username), decodeURIComponent(password))
    : undefined;
  const url = origin + pathname.replace(/\/?$/, "/");
  return { tool, serves, url, authorization: login ?? inAddress };
}

const readIfThere = (path: string): string => (existsSync(path) ? readTextFile(path) : "");

const expand = (text: string, reference: RegExp, env: Env): string =>
  text.replace(reference, (_, name: string) => env[name] ?? "");

/** The `key=value` lines of an `.npmrc` or a properties file. */
function pairsIn(text: string): [string, string][] {
  const lines = text.matchAll(/^[ \t]*([^#;=\s][^=\n]*?)[ \t]*=[ \t]*(["']?)(.*?)\2[ \t]*$/gm);
  return [...lines].map(([, key = "", , value = ""]) => [key, value]);
}

function npmAuthorization(config: Map<string, string>, registry: string): string | undefined {
  const parts = registry.replace(/^https?:\/\/([^/]*@)?|\/$/g, "").split("/");
  // Credentials are filed under the registry's address, or any shorter path of it.
  for (; parts.length > 0; parts.pop()) {
    const field = (name: string): string | undefined =>
      config.get(`//${parts.join("/")}/:${name}`) || config.get(`//${parts.join("/")}:${name}`);
    const token = field("_authToken");
    const auth = field("_auth");
    const user = field("username");
    const password = field("_password");
    if (token) return `Bearer ${token}`;
    if (auth) return `Basic ${auth}`;
    if (user && password) return basic(user, Buffer.from(password, "base64").toString());
  }
  return undefined;
}

function fromNpm(home: string, env: Env): Partial<UserSettings> {
  const variable = (name: string): string | undefined =>
    env[`npm_config_${name}`] || env[`NPM_CONFIG_${name.toUpperCase()}`];
  const text = readIfThere(variable("userconfig") ?? join(home, ".npmrc"));
  const config = new Map(
    pairsIn(text).map(([key, value]) => [key, expand(value, /\$\{(\w+)\??\}/g, env)]),
  );
  for (const name of ["registry", "cafile"]) {
    config.set(name, variable(name) ?? config.get(name) ?? "");
  }
  const mirrors = [...config].flatMap(([key, url]) => {
    const match = /^(?:(@[\w.-]+):)?registry$/.exec(key);
    if (!match || !url) return [];
    return mirrorAt("npm", match[1] ?? "", url, npmAuthorization(config, url));
  });
  const cafile = config.get("cafile")?.replace(/^~(?=\/)/, home);
  return { mirrors, npmCertificates: cafile ? readTextFile(cafile) : undefined };
}

async function fromMaven(home: string, env: Env): Promise<Partial<UserSettings>> {
  const xml = readIfThere(join(home, ".m2", "settings.xml"));
  if (!xml.includes("<mirror")) return {};
  const { XMLParser } = await import("fast-xml-parser");
  const parser = new XMLParser({
    parseTagValue: false,
    isArray: (name) => name === "mirror" || name === "server",
  });
  const text = z
    .string()
    .default("")
    .transform((value) => expand(value, /\$\{env\.(\w+)\}/g, env));
  const { settings } = parser.parse(xml);
  const mirror = z.object({ id: text, mirrorOf: text, url: text, blocked: text });
  const server = z.object({ id: text, username: text, password: text });
  const logins = z.array(server).parse(settings?.servers?.server ?? []);
  const listed = z.array(mirror).parse(settings?.mirrors?.mirror ?? []);
  const mirrors = listed.flatMap(({ id, mirrorOf, url, blocked }) => {
    if (blocked === "true") return [];
    const login = logins.find((one) => one.id === id && one.username);
    if (login && /^\{.+\}$/.test(login.password)) {
      throw new Error(`the password for ${id} is encrypted; give it as \${env.NAME}`);
    }
    return mirrorAt("maven", mirrorOf, url, login && basic(login.username, login.password));
  });
  return { mirrors };
}

function fromVariable(tool: Mirror["tool"], address: string | undefined): Partial<UserSettings> {
  return address ? { mirrors: [mirrorAt(tool, "", address)] } : {};
}

function fromJava(home: string, env: Env): Partial<UserSettings> {
  const options = [env.JAVA_TOOL_OPTIONS, env.JAVA_OPTS, env.MAVEN_OPTS, env.GRADLE_OPTS].join(" ");
  const gradleHome = env.GRADLE_USER_HOME || join(home, ".gradle");
  const gradle = readIfThere(join(gradleHome, "gradle.properties"));
  const property = (name: string): string | undefined =>
    new RegExp(`-Djavax\\.net\\.ssl\\.${name}=("[^"]*"|\\S+)`)
      .exec(options)?.[1]
      ?.replaceAll('"', "") ?? new Map(pairsIn(gradle)).get(`systemProp.javax.net.ssl.${name}`);
  const path = property("trustStore");
  return path ? { javaTrustStore: { path, password: property("trustStorePassword") } } : {};
}

export async function readUserSettings(
  env: Env,
  warn: (message: string) => void,
): Promise<UserSettings> {
  const home = env.HOME || homedir();
  const goProxy = env.GOPROXY?.split(/[,|]/).find((entry) => /^https?:/.test(entry));
  const readers = {
    npm: () => fromNpm(home, env),
    Maven: () => fromMaven(home, env),
    pub: () => fromVariable("pub", env.PUB_HOSTED_URL),
    pip: () => fromVariable("pip", env.PIP_INDEX_URL),
    Go: () => fromVariable("go", goProxy),
    Java: () => fromJava(home, env),
  };
  const settings: UserSettings = { mirrors: [] };
  for (const [tool, read] of Object.entries(readers)) {
    try {
      const { mirrors = [], ...rest } = await read();
      Object.assign(settings, rest).mirrors.push(...mirrors);
    } catch (error) {
      warn(`Your ${tool} settings are not passed on: ${messageOf(error)}`);
    }
  }
  return settings;
}
