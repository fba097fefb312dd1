// Bundled CommonJS loses its named exports when it is imported lazily, so the lazy import goes through this file.
export { parse, parseExpression } from "@babel/parser";
