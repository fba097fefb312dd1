// Small tasks in Harbor's format.

/** A verifier that gives 1 if a shell condition holds, and else 0. */
export const verifierOf = (condition: string) =>
  `#!/bin/bash\nif ${condition}; then echo 1; else echo 0; fi > /logs/verifier/reward.txt\n`;

export const SOLVE = "echo 42 > answer";
export const IS_SOLVED = '[ "$(cat /app/answer)" = 42 ]';

/** The files of a sound task in that folder, with `files` laid over them. Its Dockerfile starts from `tiny`. */
export function harborTask(folder: string, files: Record<string, string | Buffer> = {}) {
  const all = {
    "task.toml": "",
    "instruction.md": `Write the answer to ${folder} in the file answer.`,
    "environment/Dockerfile": "FROM tiny\nWORKDIR /app\n",
    "solution/solve.sh": `#!/bin/bash\n${SOLVE}\n`,
    "tests/test.sh": verifierOf(IS_SOLVED),
    ...files,
  };
  return Object.fromEntries(Object.entries(all).map(([path, text]) => [`${folder}/${path}`, text]));
}
