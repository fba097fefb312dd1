// An agent in a git repository that must be built, and a model that it can be tried with.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { callTool, say, startModel } from "./model.ts";
import { createQueueProject, KEY } from "./queue.ts";
import { createRepository } from "./repository.ts";
import { ONCE_SUITE, tinyAgent } from "./tiny-agent.ts";

export const AGENT = ["--suite", "once.yaml", "--agent", "upstream/agent.yaml"];
export const BUILD = ["--build", "sh build.sh"];
export const WITH_KEY = { OPENAI_API_KEY: KEY };

/** Its build makes the settings that it reads. The tag `good` is a sound version. */
export function createVersionsProject() {
  const project = createQueueProject({ "once.yaml": ONCE_SUITE });
  const repository = createRepository(project);
  const { "upstream/settings.json": settings, ...files } = tinyAgent("upstream");
  const buildLog = join(project.root, "builds.log");
  project.write({
    ...files,
    "upstream/agent.yaml": { ...files["upstream/agent.yaml"], calibrate: false },
    "upstream/.gitignore": "settings.json\n",
    "upstream/build.sh": `pwd >> ${buildLog}; cp source.json settings.json`,
  });
  const edit = (changes: object) =>
    project.write({ "upstream/source.json": { ...settings, ...changes } });
  function commit() {
    repository.git("add", ".");
    repository.git("commit", "--quiet", "--allow-empty", "--message", "Change");
    return repository.git("rev-parse", "HEAD");
  }
  edit({});
  commit();
  repository.git("tag", "good");
  const builds = join(project.state, "builds");
  return {
    project,
    ...repository,
    edit,
    commit,
    buildsRun: () => readFileSync(buildLog, "utf8").trim().split("\n"),
    buildsKept: () => (existsSync(builds) ? readdirSync(builds) : []),
  };
}

/** Plays ONCE_SUITE. `before` hears the number of each session, and may hold it up. */
export async function startOnceModel(before: (session: number) => unknown = () => undefined) {
  let sessions = 0;
  const model = await startModel(async ({ body }) => {
    if (body.messages.at(-1)?.role === "tool") return say("Added.");
    await before(++sessions);
    return callTool("sh", { command: "echo x >> log" });
  });
  const flags = ["--base-url", model.url, "--api-key-env", "OPENAI_API_KEY"];
  return { ...model, flags, sessions: () => sessions };
}
