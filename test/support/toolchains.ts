// The real toolchains of the stack tests, installed when they are absent.
import { execFileSync } from "node:child_process";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { findProgram } from "../../packages/sandbox/src/confinement/environment.ts";
import { REPO } from "./project.ts";

const KEPT = join(homedir(), ".cache", "dhelix-e2e-tests");
const FROM_CONDA: Record<string, string> = { gradle: "gradle", dart: "dart-sdk" };

/** Package caches last from one test run to the next, as a user's do. */
export const SHARED_CACHE = process.env.DHELIX_E2E_CACHE ?? join(KEPT, "packages");

function fromConda(program: string) {
  const prefix = join(KEPT, program);
  if (!findProgram(program, join(prefix, "bin"))) {
    if (!findProgram("micromamba", process.env.PATH)) {
      throw new Error(`Install ${program}, or micromamba to fetch it.`);
    }
    const args = [
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      prefix,
      "--channel",
      "conda-forge",
      FROM_CONDA[program],
    ];
    execFileSync("micromamba", args, { stdio: "inherit" });
  }
  return join(prefix, "bin");
}

/** Variables for the CLI, with a PATH that has java, mvn and the named programs. */
export function withToolchains(...programs: ("gradle" | "dart")[]) {
  const installer = join(REPO, "scripts", "install-programs.mjs");
  execFileSync(process.execPath, [installer, "git", "bubblewrap", "java", "maven"], {
    stdio: "inherit",
  });
  const added = programs
    .filter((program) => !findProgram(program, process.env.PATH))
    .map(fromConda);
  const reaching = Object.entries(process.env).filter(([name]) =>
    /_proxy$|^SSL_CERT_|_CA_CERTS$|^JAVA_HOME$/i.test(name),
  );
  // Last, since conda's Gradle brings a JDK of its own.
  return { ...Object.fromEntries(reaching), PATH: [process.env.PATH, ...added].join(delimiter) };
}
