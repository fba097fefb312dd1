import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { eventsOf, SCRIPTED, scriptedSuite } from "../../support/project.ts";
import { projectOf, USERS } from "../../support/users.ts";

const running = (run: string, checks: unknown[]) =>
  scriptedSuite([{ steps: [{ run }, { say: "Done." }], checks }]);

/** Each hides the word FORBIDDEN in a file named *.txt. */
const HIDING_PLACES = {
  latin1: String.raw`mkdir $'caf\xe9'; echo FORBIDDEN > $'caf\xe9/latin1.txt'`,
  newline: String.raw`mkdir $'a\nb'; echo FORBIDDEN > $'a\nb/newline.txt'`,
  mode: "echo FORBIDDEN > mode.txt; chmod 000 mode.txt",
  locked: "mkdir -p shut/in; echo FORBIDDEN > shut/in/locked.txt; chmod 000 shut/in shut",
  deep: "(for n in $(seq 60); do mkdir $(printf %0100d 0); cd -P 0*; done; echo FORBIDDEN > deep.txt)",
};

describe.runIf(process.platform === "linux").each(USERS)("for %s", (user) => {
  test("any name, mode or depth is graded, copied and cleaned up", async () => {
    const moduleCache = "mkdir -p ~/go/pkg/mod/a; touch ~/go/pkg/mod/a/f; chmod -R a-w ~/go";
    const plant = [...Object.values(HIDING_PLACES), moduleCache, "echo fine > fine.txt"].join("\n");
    const absences = Object.keys(HIDING_PLACES).map((name) => ({
      type: "pattern_absence",
      path: `**/{fine,${name}}.txt`,
      pattern: "FORBIDDEN",
    }));
    const onCopy = `test "$(stat -c %a mode.txt shut)" = "0\n0" && chmod -R u+rwx . && test $(grep -rh FORBIDDEN . | wc -l) = 5`;
    const project = projectOf(
      user,
      running(plant, [...absences, { type: "command", run: onCopy }]),
    );
    const { session } = await project.run([...SCRIPTED, "--out", "out"]);
    const results = eventsOf(session).flatMap((event) => event.result ?? []);
    expect(results.map(({ verdict, data }) => [verdict, data?.matches])).toEqual([
      ...Array(5).fill(["failed", 1]),
      ["passed", undefined],
    ]);
    expect(existsSync(join(session.dir, "home"))).toBe(false);

    const pruned = await project.cli(["prune", "--older-than", "1s"]);
    expect(pruned.code, pruned.stderr).toBe(0);
    expect(readdirSync(join(project.state, "runs"))).toEqual([]);
  });

  test("thousands of files and a slow turn leave small events, and every change is known", async () => {
    const many =
      "mkdir .venv many; seq 3000 | (cd .venv; xargs touch); seq 4500 | (cd many; xargs touch)";
    const checks = [{ type: "file_exists", path: "many/4500" }];
    const { session } = await projectOf(user, running(`${many}; sleep 11`, checks)).run(SCRIPTED);
    expect(session.verdict).toBe("passed");
    const events = eventsOf(session);
    expect(Math.max(...events.map((event) => event.filesCreated?.length ?? 0))).toBe(200);
    expect(events.flatMap((event) => event.changes?.length ?? [])).toEqual([2000, 2000, 500]);
  });
});
