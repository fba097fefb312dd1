import { builtInPlugins } from "@dhelix-e2e/daemon/plugins";

export const plugins = builtInPlugins;
export const checkSpecSchema = plugins.checkSchema;
export const checkFor = (type: string) => plugins.check(type);
