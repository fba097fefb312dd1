// Replays the shipped recordings many times at once, in changing surroundings. REPLAYS sets how many.
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject } from "../../support/project.ts";

const REPLAYS = Number(process.env.REPLAYS ?? 100);
const AT_ONCE = 8;
const ZONES = ["UTC", "Asia/Seoul", "America/Los_Angeles", "Pacific/Kiritimati", "Asia/Kathmandu"];
const LOCALES = ["C", "ko_KR.UTF-8", "tr_TR.UTF-8", "de_DE.UTF-8"];
const FOLDERS = ["plain", "with some spaces", "한글 작업 폴더"];

test(`${REPLAYS} concurrent replays give one digest for each recording`, {
  timeout: 3_600_000,
}, async () => {
  const project = createProject();
  const { cassettes, suites } = JSON.parse((await project.cli(["list", "--json"])).stdout);
  // The other stacks need toolchains and a package cache; test:stacks replays them.
  const isLight = (id: string) =>
    id === "node-cli" || suites.find((suite) => suite.id === id).kind !== "stack";
  const recordings = cassettes.filter(
    ({ suite, agent }) => agent === "reference" && isLight(suite),
  );
  expect(REPLAYS, "each recording must be replayed twice at least").toBeGreaterThanOrEqual(
    2 * recordings.length,
  );

  const outcomes = recordings.map(() => new Set<string>());
  let next = 0;
  async function work() {
    for (let nth = next++; nth < REPLAYS; nth = next++) {
      const which = nth % recordings.length;
      const round = Math.floor(nth / recordings.length);
      const { suite, model } = recordings[which];
      const pick = (values: string[]) => values[(round + which) % values.length];
      const env = {
        TZ: pick(ZONES),
        LC_ALL: pick(LOCALES),
        DHELIX_E2E_HOME: join(project.root, `${pick(FOLDERS)} ${nth}`),
      };
      // Only without the sandbox does the agent see the folder's real name.
      const args = [
        "--suite",
        suite,
        "--model",
        model,
        "--agent",
        "reference",
        "--sandbox",
        pick(["auto", "off"]),
      ];
      // A script is recorded anew when the agent's wording changes. A real model's session is kept as it was.
      const strict = model === "scripted" ? ["--strict"] : [];
      const { report, session } = await project.run([...args, "--mode", "replay", ...strict], {
        env,
      });
      expect
        .soft(session.verdict, `${suite}: ${session.message}`)
        .toMatch(model === "scripted" ? /passed/ : /passed|failed/);
      outcomes[which].add(report.digest);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  const counts = (count: (which: number) => number) =>
    recordings.map(({ suite, model }, which) => `${suite}/${model}: ${count(which)}`);
  expect(counts((which) => outcomes[which].size)).toEqual(counts(() => 1));
});
