// How a flaw replaces steps of the sound agent.
export const set = (part, overrides) => () => Object.assign(part, overrides);
export const both =
  (...changes) =>
  () => {
    for (const change of changes) change();
  };

/** The override gets the sound step as its first argument. */
export const wrap = (part, name, override) => () => {
  const sound = part[name];
  part[name] = (...args) => override(sound, ...args);
};
