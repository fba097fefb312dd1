import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { Project } from "./project.ts";

/** Makes `upstream` in the project: three sources at the tag v1, and a fourth at HEAD. */
export function createRepository(project: Project) {
  const dir = join(project.dir, "upstream");
  const git = (...args: string[]) =>
    execFileSync(
      "git",
      ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", ...args],
      {
        cwd: dir,
        env: project.env,
        encoding: "utf8",
      },
    ).trim();
  const commit = (names: string[]) => {
    project.write(Object.fromEntries(names.map((name) => [`upstream/${name}`, `// ${name}\n`])));
    git("init", "--quiet");
    git("add", ".");
    git("commit", "--quiet", "--message", "Add sources");
    return git("rev-parse", "HEAD");
  };
  const first = commit(["README.md", "src/a.js", "src/b.js", "src/c.js"]);
  git("tag", "--annotate", "--message", "First", "v1");
  return { dir, git, first, head: commit(["src/d.js"]) };
}
