import { Plugins } from "@dhelix-e2e/core";
import { projects } from "@dhelix-e2e/projects";
import { FORMATS } from "@dhelix-e2e/reports";

/** The plug-ins that ship with the product. Every app takes them from here, the lowest of the apps. */
export const builtInPlugins = new Plugins([projects, { formats: FORMATS }]);
