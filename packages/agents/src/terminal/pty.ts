/** The pseudo-terminal comes from the system's `script`, so that the package has no native code to compile or mount. */
import { InputError, shellLine } from "@dhelix-e2e/base";
import { findProgram, type Launch } from "@dhelix-e2e/sandbox";

export const TERM = "xterm-256color";

export interface Size {
  columns: number;
  rows: number;
}

export function requirePty(agent: string, path: string | undefined): void {
  if (findProgram("script", path)) return;
  throw new InputError(
    `${agent} runs in a pseudo-terminal, which needs the program "script". It is not on PATH.`,
    "Install util-linux. The package is bsdutils on Debian, util-linux-script on Fedora and util-linux-misc on Alpine.",
  );
}

/** The same launch, with a terminal between its standard streams and ours. */
export function inPty(launch: Launch, { columns, rows }: Size): Launch {
  // Sessions set both variables, and with either a program draws for a log and not for a person.
  const unset = ["CI", "NO_COLOR"].filter((name) => launch.env?.[name] === undefined);
  const line = [
    ...unset.map((name) => `unset ${name}`),
    `stty cols ${columns} rows ${rows}`,
    `exec ${shellLine(launch.command)}`,
  ].join("; ");
  // BSD's script takes an argv, and refuses the socket that Node gives a child as its input.
  const command =
    process.platform === "linux"
      ? ["script", "--quiet", "--return", "--flush", "--command", line, "/dev/null"]
      : ["bash", "-c", 'exec script -q /dev/null sh -c "$0" < <(cat)', line];
  return { ...launch, command, env: { TERM, ...launch.env }, interactive: true };
}
