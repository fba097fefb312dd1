export { absoluteImage, type PinnedImage } from "@dhelix-e2e/sandbox/images/reference";

/** The flag outranks the suite. */
export const imageFor = (
  suite: { image?: string },
  settings: { image?: string },
): string | undefined => settings.image ?? suite.image;
