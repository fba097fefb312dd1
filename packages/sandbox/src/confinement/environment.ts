import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, resolve } from "node:path";

export { findProgram } from "../host/programs.ts";

/** Variables that say where a certificate bundle is. They hold in an image too. */
export const CERTIFICATE_VARIABLES = [
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
  "PIP_CERT",
  "CARGO_HTTP_CAINFO",
];

/** Variables that say where a toolchain or a certificate bundle is. Their paths are readable in the sandbox. */
export const TOOLCHAIN_VARIABLES = [
  "JAVA_HOME",
  "MAVEN_HOME",
  "M2_HOME",
  "GRADLE_HOME",
  "FLUTTER_ROOT",
  "DART_SDK",
  "ANDROID_HOME",
  "ANDROID_SDK_ROOT",
  "ANDROID_NDK_HOME",
  "ANDROID_NDK_PATH",
  "ANDROID_NDK_ROOT",
  "GOROOT",
  "RUSTUP_HOME",
  "PYENV_ROOT",
  ...CERTIFICATE_VARIABLES,
];

/** Variables that choose among a manager's versions, or say where it downloads from. */
const CHOICE_VARIABLES = [
  "RUSTUP_TOOLCHAIN",
  "PYENV_VERSION",
  "GOTOOLCHAIN",
  "FLUTTER_STORAGE_BASE_URL",
  "CHROME_PATH",
];
const URL_WITH_LOGIN = /^\w+:\/\/[^/]*@/;

/** What a tool would find below the user's HOME by itself, and must be told in a session's. */
const USUAL_FOLDERS = {
  RUSTUP_HOME: [".rustup"],
  PYENV_ROOT: [".pyenv"],
  ANDROID_HOME: ["Android/Sdk", "Library/Android/sdk"],
};

function toolchainVariables(env: NodeJS.ProcessEnv): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const [name, folders] of Object.entries(USUAL_FOLDERS)) {
    const found = folders.map((folder) => resolve(env.HOME || homedir(), folder)).find(existsSync);
    if (found) variables[name] = found;
  }
  for (const name of [...TOOLCHAIN_VARIABLES, ...CHOICE_VARIABLES]) {
    const value = env[name];
    if (value && !URL_WITH_LOGIN.test(value)) variables[name] = value;
  }
  return variables;
}

/** The part of the user's environment that sessions get. It holds no secret. */
export function toolchainEnvironment(env: NodeJS.ProcessEnv): Record<string, string> {
  // npm scripts put their project's binaries on PATH; a session must not lean on those.
  const folders = (env.PATH ?? "")
    .split(delimiter)
    .filter((dir) => isAbsolute(dir) && !/node_modules\/\.bin$|node-gyp-bin$/.test(dir));
  const PATH = [...new Set([...folders, dirname(process.execPath)])].join(delimiter);
  return { PATH, ...toolchainVariables(env) };
}

/** The names of the variables that a shell passes on. */
export const SHELL_NAME = /^[A-Za-z_]\w*$/;

/** Settings that make programs behave alike on every machine. */
export const STEADY_ENVIRONMENT = {
  LANG: process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8",
  TZ: "UTC",
  TERM: "dumb",
  NO_COLOR: "1",
  CI: "true",
  USER: "agent",
  SHELL: "/bin/bash",
  GIT_TERMINAL_PROMPT: "0",
  npm_config_update_notifier: "false",
  npm_config_fund: "false",
  npm_config_audit: "false",
};
