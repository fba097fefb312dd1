// The one source of whether a page is live: how `view` says that its runs stand, or that `view` is gone.
import { unique } from "@dhelix-e2e/base";
import { createContext, type VNode } from "preact";
import { useContext } from "preact/hooks";
import type { LiveRun, OpenSession } from "../src/html/site-data.ts";
import { ask, type Loaded, REFRESH_MS, useLoaded } from "./loading.ts";
import { type Parent, Prose } from "./parts.tsx";

/** Undefined in a single file, which nothing serves. */
const Live = createContext<Loaded<LiveRun[]> | undefined>(undefined);

/** Follows the runs that a page shows. It never stops asking, since any run may be resumed. */
export function Served({ runs, children }: Parent & { runs: string[] }): VNode {
  const asked = runs.join();
  const live = useLoaded(
    asked,
    () => ask<LiveRun[]>("standing", { runs: asked }),
    () => REFRESH_MS,
  );
  return <Live.Provider value={live}>{children}</Live.Provider>;
}

export const isActive = ({ phase }: LiveRun): boolean => phase === "active";

export function useLive() {
  const live = useContext(Live);
  const runs = live?.data ?? [];
  return {
    isServed: live !== undefined,
    isKnown: live?.data !== undefined,
    problem: live?.problem,
    runs,
    /** What was loaded before this changed is stale. */
    version: runs.map(({ version }) => version).join(),
    /** For data that changes while a run is at work. */
    refreshMs: runs.some(isActive) ? REFRESH_MS : undefined,
    /** How a session of the newer run stands, if it has no verdict. Nobody knows that once `view` is gone. */
    openSession: (id: string): OpenSession | undefined =>
      live?.problem ? undefined : runs.at(-1)?.open.find((one) => one.id === id),
  };
}

export function describeOpen({ status, worker, reason }: OpenSession): string {
  if (status === "running") return worker ? `It is running on ${worker}.` : "It is running.";
  if (status === "interrupted") return "Nothing is running it.";
  return reason ? `It waits, because ${reason}.` : "It waits for its turn.";
}

function describeRun({ id, phase, tally, note, open }: LiveRun): string {
  if (phase === "finished") return note ?? "";
  if (phase === "interrupted") return `Run ${id} was interrupted: ${tally}. ${note ?? ""}`;
  const reasons = unique(open.flatMap(({ reason }) => reason ?? []));
  const why = reasons.length > 0 ? ` Sessions wait, because ${reasons.join("; ")}.` : "";
  return `Run ${id} is under way: ${tally}.${why}`;
}

/** Says so, if the page is stale or is not of a run that has ended. `failure` is why its own data did not come. */
export function Standing({ failure }: { failure: string | undefined }): VNode | null {
  const { problem = failure, runs } = useLive();
  const lines = problem ? [problem] : runs.map(describeRun).filter(Boolean);
  if (lines.length === 0) return null;
  const state = problem ? "lost" : runs.every(({ note }) => !note) ? "going" : "stopped";
  return (
    <div class={`standing stack ${state}`} role="status">
      {lines.map((line) => (
        <p>
          <Prose text={line} />
        </p>
      ))}
    </div>
  );
}
