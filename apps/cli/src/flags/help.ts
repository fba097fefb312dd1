export const RUN_ARGUMENT = 'a run id, a unique prefix of one, or "last"';

export function examples(...commands: string[]): string {
  return `\n${commands.length > 1 ? "Examples" : "Example"}:\n${commands.map((command) => `  dhelix-e2e ${command}`).join("\n")}`;
}
