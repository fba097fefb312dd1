import { posix } from "node:path";

const JVM_EXTENSIONS = [".java", ".kt", ".groovy", ".scala"];

function ancestors(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === path ? [] : [parent, ...ancestors(parent)];
}

function sharedFolders(a: string, b: string): number {
  const folders = b.split("/");
  return a.split("/").findIndex((name, at) => name !== folders[at]);
}

export interface ReportOrigin {
  /** The report's own path in the workspace. */
  path: string;
  roots: readonly string[];
}

/** Finds the workspace file that a coverage report means. Each tool spells paths in its own way. */
export class SourceLocator {
  private readonly known: ReadonlySet<string>;
  private readonly byName = new Map<string, string[]>();

  /** `workspace` is where the command saw the project, and `dir` where in it the command ran. */
  constructor(
    files: readonly string[],
    private readonly workspace: string,
    private readonly dir: string,
  ) {
    this.known = new Set(files);
    for (const file of files) {
      const name = posix.basename(file);
      this.byName.set(name, [...(this.byName.get(name) ?? []), file]);
    }
  }

  locate(reportedPath: string, report: ReportOrigin): string | undefined {
    const path = posix.normalize(reportedPath.replace(/^file:\/\//, "").replaceAll("\\", "/"));
    const bases = [...report.roots, ...ancestors(report.path), this.dir];
    const direct = bases
      .map((base) => posix.relative(this.workspace, posix.resolve(this.workspace, base, path)))
      .find((candidate) => this.known.has(candidate));
    return direct ?? this.byImportPath(path) ?? this.byPackage(path, report.path);
  }

  /** Go names a file by its module's name and then its path from the module's folder, where the command ran. */
  private byImportPath(path: string): string | undefined {
    const steps = path.endsWith(".go") ? path.split("/") : [];
    return steps
      .map((_, from) => posix.join(this.dir, ...steps.slice(from)))
      .find((candidate) => this.known.has(candidate));
  }

  /** JVM reports name a package and a class. Where modules share both, the one nearest to the report is meant. */
  private byPackage(path: string, reportPath: string): string | undefined {
    const names = JVM_EXTENSIONS.map((extension) =>
      posix.extname(path) === "" ? path + extension : path,
    );
    const rank = (file: string): number =>
      2 * sharedFolders(file, reportPath) + Number(file.includes("src/main/"));
    return names
      .filter((name) => JVM_EXTENSIONS.includes(posix.extname(name)))
      .flatMap((name) =>
        (this.byName.get(posix.basename(name)) ?? []).filter((file) =>
          `/${file}`.endsWith(`/${name}`),
        ),
      )
      .sort((a, b) => rank(b) - rank(a))[0];
  }
}
