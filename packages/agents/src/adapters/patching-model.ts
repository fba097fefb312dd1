import { SCRIPTED_MODEL } from "@dhelix-e2e/core";

/**
 * Codex and Copilot choose their tools by the model's name. For a script they are told one that gets `apply_patch`:
 * otherwise Codex has only a shell, and Copilot cannot make a new file's folder.
 */
export const withPatchTool = (model: string): string =>
  model === SCRIPTED_MODEL ? "gpt-5.5" : model;
