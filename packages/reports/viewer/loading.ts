import { messageOf } from "@dhelix-e2e/base";
import { useEffect, useState } from "preact/hooks";
import type { SessionDetail } from "../src/html/detail.ts";

export interface Loaded<T> {
  data?: T;
  problem?: string;
}

export const REFRESH_MS = 1500;

/**
 * Loads anew when `key` changes, and again after as many milliseconds as `refreshAfter` gives. What was loaded stays
 * until something newer has come.
 */
export function useLoaded<T>(
  key: string,
  load: () => Promise<T>,
  refreshAfter: (data: T) => number | undefined,
): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isWanted = true;
    const refresh = async (): Promise<void> => {
      const next: Loaded<T> = await load().then(
        (data) => ({ data }),
        (error: unknown) => ({ problem: messageOf(error) }),
      );
      if (!isWanted) return;
      setLoaded(({ data }) => ({ data, ...next }));
      const delay = next.data === undefined ? REFRESH_MS : refreshAfter(next.data);
      if (delay !== undefined) timer = setTimeout(refresh, delay);
    };
    void refresh();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key]);
  return loaded;
}

/** Asks the server of `view`. */
export async function ask<T>(what: string, query: Record<string, string> = {}): Promise<T> {
  const response = await fetch(`api/${what}?${new URLSearchParams(query)}`).catch(() => {
    throw new Error(
      "`dhelix-e2e view` is no longer running. This page shows what it last knew. Start it again, and open the new address.",
    );
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** A session that is packed into this file, by its position in the run. */
export async function unpack(at: number): Promise<SessionDetail> {
  if (document.readyState === "loading") {
    await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  }
  try {
    const packed = atob(document.getElementById(`session-${at}`)?.textContent ?? "");
    const bytes = new Blob([Uint8Array.from(packed, (mark) => mark.charCodeAt(0))]);
    return await new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).json();
  } catch {
    throw new Error("This session cannot be read. The file may have been cut short.");
  }
}
