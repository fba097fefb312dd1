/** What the harness and the relay say to each other, one JSON line at a time. No expectation is among it. */

export interface HttpRequest {
  method: string;
  path: string;
  headers: Record<string, string>;
  body?: string;
}

export type Order = { timeoutMs: number } & (
  | { do: "start"; line: string; ready: string }
  | { do: "request"; request: HttpRequest; encoding?: "base64" }
  | { do: "run"; line: string }
);

export interface Reply {
  /** Why the order could not be carried out. */
  error?: string;
  /** An HTTP status, or a command's exit code. */
  status?: number;
  headers?: Record<string, string | string[] | undefined>;
  /** A response's body, or a command's standard output. */
  body?: string;
  stderr?: string;
}
