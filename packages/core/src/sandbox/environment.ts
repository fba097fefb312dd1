import { accessSync, constants, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, resolve } from "node:path";

/** Variables that say where a toolchain or a certificate bundle is. Their paths are readable in the sandbox. */
export const TOOLCHAIN_VARIABLES = [
  "JAVA_HOME",
  "MAVEN_HOME",
  "M2_HOME",
  "GRADLE_HOME",
  "FLUTTER_ROOT",
  "DART_SDK",
  "ANDROID_HOME",
  "GOROOT",
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
];

/** The part of the user's environment that sessions get. It holds no secret. */
export function toolchainEnvironment(env: NodeJS.ProcessEnv): Record<string, string> {
  // npm scripts put their project's binaries on PATH; a session must not lean on those.
  const folders = (env.PATH ?? "")
    .split(delimiter)
    .filter((dir) => isAbsolute(dir) && !/node_modules\/\.bin$|node-gyp-bin$/.test(dir));
  const PATH = [...new Set([...folders, dirname(process.execPath)])].join(delimiter);
  return {
    PATH,
    ...Object.fromEntries(
      TOOLCHAIN_VARIABLES.flatMap((name) => (env[name] ? [[name, env[name]]] : [])),
    ),
  };
}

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

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findProgram(name: string, path: string | undefined): string | undefined {
  const folders = name.includes("/") ? ["."] : (path ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}
