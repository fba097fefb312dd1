// A package's entry point re-exports many modules. This points each import at the module that declares the name,
// so that a command, a sandboxed program or a test loads only what it uses.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const ENTRY_IMPORT = /^(import|export) \{([^}]*)\} from "(@dhelix-e2e\/[^"]+)";/gm;
const LAZY_IMPORT = /\{ (\w+)[^}]*\} = await import\("(@dhelix-e2e\/[^"]+)"\)/g;
const DECLARATION =
  /^export (?:(?:async |abstract )?(?:function\*?|const|class) (\w+)|\{([^}]*)\})/gm;

const namesIn = (list) => list.split(",").map((name) => name.trim());

function modulesByName(entry) {
  const modules = new Map();
  for (const [, path] of readFileSync(entry, "utf8").matchAll(/^export \* from "(.+)";/gm)) {
    const module = join(dirname(entry), path);
    for (const [, name, list] of readFileSync(module, "utf8").matchAll(DECLARATION)) {
      for (const one of namesIn(name ?? list)) modules.set(one.split(" ").at(-1), module);
    }
  }
  return modules;
}

export function directImports() {
  const entries = new Map();
  function moduleOf(name, specifier) {
    if (!entries.has(specifier)) {
      entries.set(specifier, modulesByName(fileURLToPath(import.meta.resolve(specifier))));
    }
    return entries.get(specifier).get(name) ?? specifier;
  }
  function rewrite(statement, keyword, list, specifier) {
    const values = namesIn(list).filter((name) => name !== "" && !name.startsWith("type "));
    const direct = values.map((name) => {
      const module = moduleOf(name.split(" ")[0], specifier);
      return `${keyword} { ${name} } from ${JSON.stringify(module)};`;
    });
    // The lines stay where they were, for stack traces.
    return direct.join(" ") + statement.replace(/[^\n]/g, "");
  }
  // The names that one lazy import takes must be of one module.
  const rewriteLazy = (statement, name, specifier) =>
    statement.replace(specifier, () => moduleOf(name, specifier));
  return {
    name: "direct-imports",
    enforce: "pre",
    transform: {
      filter: { code: "@dhelix-e2e/" },
      handler: (code) => ({
        code: code.replace(ENTRY_IMPORT, rewrite).replace(LAZY_IMPORT, rewriteLazy),
        map: null,
      }),
    },
  };
}
