import { findProgram, toolchainEnvironment } from "@dhelix-e2e/sandbox";

/**
 * The paths, by name, of programs that the user's PATH finds and a session's would not. Sessions do without a project's
 * `node_modules/.bin`, where an agent lies that is installed as a dependency.
 */
export function projectPrograms(
  names: readonly string[],
  env: NodeJS.ProcessEnv,
): Record<string, string> {
  const sessionPath = toolchainEnvironment(env).PATH;
  const paths: Record<string, string> = {};
  for (const name of names) {
    const found = findProgram(name, env.PATH);
    if (found && found !== findProgram(name, sessionPath)) paths[name] = found;
  }
  return paths;
}
