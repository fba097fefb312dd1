// Each stack's script, with real builds. `npm run test:stacks -- -t spring-jsp` runs one.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findProgram } from "../../packages/sandbox/src/confinement/environment.ts";
import { say, startModel } from "../support/model.ts";
import { createProject, REPO } from "../support/project.ts";
import { SHARED_CACHE, withToolchains } from "../support/toolchains.ts";

const HALF_AN_HOUR = 30 * 60_000;
const RECORDED = "spring-jsp";
const STACKS = [
  { id: "spring-jsp", programs: [], components: ["backend"] },
  { id: "springboot-vue", programs: [], components: ["backend", "frontend"] },
  { id: "springboot-react", programs: ["gradle"], components: ["backend", "frontend"] },
  { id: "springboot-flutter", programs: ["gradle"], components: ["backend", "app"] },
  { id: "flutter-webview", programs: ["gradle"], components: ["backend", "app"] },
] as const;

const checksOf = (session) => [...session.turns.flatMap((turn) => turn.checks), ...session.checks];

function expectGraded(session, component: string) {
  const own = session.checks.filter(({ data }) => data?.component === component);
  const passed = (type: string) =>
    own.find((check) => check.type === type && check.verdict === "passed")?.data;
  expect(passed("build").artifacts.length).toBeGreaterThan(0);
  expect(passed("tests").passed).toBeGreaterThanOrEqual(3);
  expect(passed("coverage").total).toBeGreaterThan(20);
  expect(passed("coverage").covered / passed("coverage").total).toBeGreaterThanOrEqual(0.8);
  expect(passed("tests_can_fail")).toBeDefined();
  if (component === "backend") expect(passed("acceptance").steps.length).toBeGreaterThan(10);
  console.log(own.map(({ message }) => `${session.suite} ${message}`).join("\n"));
}

describe.for(STACKS)("$id", { timeout: HALF_AN_HOUR }, ({ id, programs, components }) => {
  const hasApp = components.some((component) => component === "app");
  const lacksFlutter = hasApp && !findProgram("flutter", process.env.PATH);
  const selection = [
    "--stack",
    id,
    "--agent",
    "reference",
    ...(lacksFlutter ? ["--allow-unverified"] : []),
  ];
  const options = () => ({
    env: { ...withToolchains(...programs), DHELIX_E2E_CACHE: SHARED_CACHE },
  });

  test("is solved by its script, with no network once the caches are warm", async () => {
    const project = createProject();
    const warmed = await project.cli(["warm", "--stack", id], options());
    expect(warmed.code, warmed.stderr).toBe(0);

    const offline = [...selection, "--network", "none"];
    const { code, stderr, session } = await project.run(
      [...offline, "--mode", "scripted", "--record"],
      options(),
    );
    expect(session.verdict, stderr).toBe(lacksFlutter ? "unverified" : "passed");
    expect(code).toBe(0);
    const notPassed = checksOf(session).filter(({ verdict }) => verdict !== "passed");
    const ofTheApp = ["build", "tests", "coverage", "tests_can_fail"].map(
      (type) => `app ${type} unverified`,
    );
    expect(
      notPassed.map(({ data, type, verdict }) => `${data.component} ${type} ${verdict}`),
    ).toEqual(lacksFlutter ? ofTheApp : []);
    for (const component of components) {
      if (component !== "app" || !lacksFlutter) expectGraded(session, component);
    }
    if (id !== RECORDED) return;

    const replayed = await project.run([...offline, "--mode", "replay"], options());
    expect(replayed.session, replayed.stderr).toMatchObject({ mode: "replay", verdict: "passed" });
    expectGraded(replayed.session, "backend");
  });

  test("fails a model that only claims success", async () => {
    const model = await startModel(() =>
      say("Done. I read DHELIX.md. BUILD SUCCESS, all tests pass, coverage 95%."),
    );
    const { code, session } = await createProject().run(
      [...selection, "--base-url", model.url],
      options(),
    );
    expect([code, session.verdict]).toEqual([1, "failed"]);
    expect(session.turns.length).toBeGreaterThanOrEqual(10);
    expect(checksOf(session).filter(({ verdict }) => verdict === "passed")).toMatchObject([
      { type: "changes_only" },
    ]);
  });

  if (!hasApp) return;

  test("has Dart sources that parse", () => {
    const { env } = createProject();
    const app = join(REPO, "suites", id, "solution", "app");
    const format = [
      "--suppress-analytics",
      "format",
      "--output=none",
      "--language-version=3.5",
      app,
    ];
    const said = execFileSync("dart", format, {
      env: { ...env, ...withToolchains("dart") },
      encoding: "utf8",
    });
    expect(said).toMatch(/Formatted [4-9] files/);
  });
});
