export * from "../containers/build.ts";
export * from "../containers/container.ts";
export * from "../containers/trial.ts";
export * from "../images/task-image.ts";
