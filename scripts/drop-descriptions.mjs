// Only editors and the reference show the descriptions of fields, and both get them from the source.
// zod copies a schema to describe it, which would add some milliseconds to every start.

const DESCRIPTION = /\.describe\(\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'),?\s*\)/g;

export const dropDescriptions = {
  name: "drop-descriptions",
  transform: {
    filter: { id: { exclude: /node_modules/ }, code: 'import * as z from "zod"' },
    handler: (code) => ({ code: code.replace(DESCRIPTION, ""), map: null }),
  },
};
