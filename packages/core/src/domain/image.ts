/** The flag outranks the suite. */
export const imageFor = (
  suite: { image?: string },
  settings: { image?: string },
): string | undefined => settings.image ?? suite.image;
