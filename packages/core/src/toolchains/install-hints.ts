import type { Need } from "../domain/components.ts";

const packaged = (debian: string, homebrew = debian): string =>
  process.platform === "darwin" ? `brew install ${homebrew}` : `sudo apt-get install ${debian}`;

const JDK = `a JDK, 17 or later: ${packaged("default-jdk-headless", "openjdk@17")}`;
const NODE = "Node.js 20.19 or later, from https://nodejs.org";

const HINTS = new Map([
  ["bwrap", packaged("bubblewrap")],
  ["dart", "the Dart SDK, from https://dart.dev/get-dart"],
  ["flutter", "the Flutter SDK, from https://docs.flutter.dev/install"],
  ["git", packaged("git")],
  [
    "gradle",
    "Gradle 8 or later, from https://gradle.org/install, or: conda install -c conda-forge gradle",
  ],
  ["java", JDK],
  ["javac", JDK],
  ["mvn", packaged("maven")],
  ["node", NODE],
  ["npm", NODE],
  ["redis-server", packaged("redis-server", "redis")],
]);

export function installHint(program: string): string {
  return HINTS.get(program) ?? "install it, and put it on PATH";
}

/** Says what is missing, and then on a line each how to get it. */
export function describeMissing(suiteId: string, missing: readonly Need[]): string {
  const named = missing.map(({ program, component }) =>
    component ? `${program} (for ${component})` : program,
  );
  const programs = [...new Set(missing.map(({ program }) => program))];
  const hints = programs.map((program) => `  ${program}: ${installHint(program)}`);
  return [`${suiteId} needs ${named.join(", ")}, not found on PATH.`, ...hints].join("\n");
}
