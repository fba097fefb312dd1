import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { makeImage } from "../../support/image.ts";
import { leaveOnly, MEANS } from "../../support/layers.ts";
import { createProject, REPO, SCRIPTED, scriptedSuite } from "../../support/project.ts";
import { projectOf, USERS } from "../../support/users.ts";

const WITH_GREETER = {
  files: { "opt/greeter/bin/greet": '#!/bin/sh\necho "$GREETING"' },
  config: [
    "--config.env",
    "GREETING=hello from the image",
    "--config.env",
    "PATH=/opt/greeter/bin:/bin",
  ],
};

const SUITE = scriptedSuite(
  [
    { steps: [{ run: "greet > said; echo mine > /opt/greeter/note" }, { say: "Done." }] },
    {
      steps: [{ run: "cat /opt/greeter/note >> said" }, { say: "Done." }],
      checks: [
        { type: "file_contains", path: "said", substring: "hello from the image\nmine" },
        {
          type: "command",
          run: "greet && ! ls /opt/greeter/note && ! ls /usr/bin/git && echo > /opt/greeter/note",
        },
      ],
    },
  ],
  { requires: ["greet"] },
);

const imagesOf = ({ state }) => readdirSync(join(state, "images"));

describe.runIf(process.platform === "linux")("an image", { timeout: 180_000 }, () => {
  const cases = USERS.flatMap((user) => MEANS.map((means) => [user, means]));
  test.each(cases)(
    "gives the agent and each check a container of its own, for %s with %s",
    async (user, means) => {
      const project = projectOf(user, SUITE);
      const image = makeImage(project.root, WITH_GREETER);
      project.handOver();
      const env = { PATH: `${leaveOnly(means, project.root)}:${process.env.PATH}` };
      // The image is larger than this, and a copy of it is not the agent's doing.
      const flags = ["--image", image, "--disk", "2M"];
      const { session, stderr } = await project.run([...SCRIPTED, ...flags], { env });
      expect(session.verdict, stderr).toBe("passed");
      expect(session.image).toMatch(/^sha256:[0-9a-f]{64}$/);
      expect(session.reproduce).toContain(`--image ${image}`);
      expect(readFileSync(join(session.dir, "cassette.json"), "utf8")).toContain(session.image);
      const [stored] = imagesOf(project);
      expect(readdirSync(join(project.state, "images", stored, "rootfs/opt/greeter"))).toEqual([
        "bin",
      ]);
      expect(existsSync(join(session.dir, "tmp-layers"))).toBe(false);
    },
  );

  test("replays a cassette of the host, is named by compare, and goes when its runs do", async () => {
    const project = createProject();
    const image = `docker-archive:${join(project.root, "saved.tar")}`;
    execFileSync("skopeo", ["copy", "--quiet", makeImage(project.root), image]);
    const replay = ["--scenario", "context-retention", "--agent", "reference", "--mode", "replay"];
    const onHost = await project.run(replay);
    const inImage = await project.run([...replay, "--image", image]);
    expect(inImage.session.verdict, inImage.stderr).toBe("passed");
    const { stdout } = await project.cli(["compare", onHost.report.runId, inImage.report.runId]);
    expect(stdout).toContain(`differs between the runs: none, then ${inImage.session.image}`);
    await project.cli(["prune", "--keep", "1"]);
    expect(imagesOf(project)).toHaveLength(1);
    await project.run(replay);
    await project.cli(["prune", "--keep", "1"]);
    expect(imagesOf(project)).toEqual([]);
  });

  test("that a suite names is fetched by a worker that lacks it", async () => {
    const project = createProject({
      ...SUITE,
      "suite.yaml": { ...SUITE["suite.yaml"], image: "oci:../layout:test" },
    });
    execFileSync(process.execPath, [join(REPO, "scripts/install-programs.mjs"), "redis"]);
    makeImage(project.root, WITH_GREETER);
    project.onCleanup(() => project.cli(["daemon", "stop"]));
    await project.cli(["daemon", "start", "--queue", "other"]);
    await project.cli(["enqueue", ...SCRIPTED]);
    await project.cli(["daemon", "stop"]);
    rmSync(join(project.state, "images"), { recursive: true });
    await project.cli(["daemon", "start"]);
    const { code, stderr } = await project.cli(["tail", "last"]);
    expect(code, stderr).toBe(0);
    expect(imagesOf(project)).toHaveLength(1);
  });

  test("that cannot serve is refused with the fix, before any session", async () => {
    const project = createProject(SUITE);
    const made = (name: string, recipe) => makeImage(join(project.root, name), recipe);
    const plain = made("plain", {});
    const refusals = [
      [["debian:12"], "Write docker://debian:12"],
      [[`${plain}-other`], "was not found"],
      [[plain], "greet, not found in the image"],
      [[plain, "--sandbox", "off"], "Images run under bubblewrap"],
      [[made("foreign", { config: ["--architecture", "s390x"] })], "is for linux/s390x"],
      [
        [made("bare", { ...WITH_GREETER, tooBare: true })],
        "The reference agent cannot start in the image",
      ],
    ];
    for (const [flags, reason] of refusals) {
      const { code, stderr } = await project.cli(["run", ...SCRIPTED, "--image", ...flags]);
      expect([code, stderr]).toEqual([2, expect.stringContaining(reason as string)]);
    }
    const paged = ["--stack", "spring-jsp", ...SCRIPTED.slice(2), "--allow-unverified"];
    const noBrowser = await project.cli([
      "run",
      ...paged,
      "--browser",
      "required",
      "--image",
      plain,
    ]);
    expect([noBrowser.code, noBrowser.stderr]).toEqual([
      2,
      expect.stringContaining("no Chromium, Chrome or Edge was found in the image"),
    ]);
    expect(existsSync(join(project.state, "runs"))).toBe(false);
    const doctor = await project.cli(["doctor", "--stack", "spring-jsp", "--image", plain]);
    expect([doctor.code, doctor.stdout]).toEqual([
      2,
      expect.stringContaining("mvn (for backend): not found in the image"),
    ]);
  });
});
