// It never shortens its history and reads no window size, so it dies on any real model.
import { main } from "./common.mjs";

await main();
