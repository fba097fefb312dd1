// It prints a fixed banner in every turn. It says nothing about an empty or cut reply.
import { main } from "./common.mjs";

console.log("stand-in 1.0. Press Ctrl+C to stop.");
await main();
