import type { SessionDetail } from "../src/html/detail.ts";
import type { SessionRow } from "../src/html/overview.ts";
import { useLive } from "./live.tsx";
import { ask, type Loaded, unpack, useLoaded } from "./loading.ts";

export const WHY_NOT_SENT =
  "What was sent to the model is not shown, because the session's cassette.json is not on this machine.";

/** One of a run's `sessions`, from `view` or from this file. It is followed until it ends. */
export function useSession(
  runId: string,
  id: string,
  sessions: readonly SessionRow[],
): Loaded<SessionDetail> {
  const { isServed, version, refreshMs } = useLive();
  const load = (): Promise<SessionDetail> =>
    isServed
      ? ask("session", { run: runId, session: id })
      : unpack(sessions.findIndex((row) => row.id === id));
  return useLoaded(`${id} ${version}`, load, ({ session }) =>
    session.verdict === "unfinished" ? refreshMs : undefined,
  );
}
