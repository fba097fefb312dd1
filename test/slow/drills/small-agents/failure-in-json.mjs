// It reports a failed command as {"success":false,"error":"Command exited with code 1"} inside a list.
import { execute, main } from "./common.mjs";

await main({
  runTool({ command }) {
    const { stdout, stderr, status, signal } = execute(command);
    const error = status === 0 ? undefined : `Command exited with code ${status ?? signal}`;
    return JSON.stringify([{ output: stdout + stderr, error, success: status === 0 }]);
  },
});
