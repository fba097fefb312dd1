export * from "../containers/container.ts";
export * from "../containers/trial.ts";
export * from "../images/build.ts";
export * from "../images/task-image.ts";
