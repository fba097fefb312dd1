/** The public face of `startModel`. */

import type { ModelRequest } from "@dhelix-e2e/fixtures";
import type { ProfileId, RuleFinding } from "@dhelix-e2e/fixtures/rules";
import type { WireId } from "@dhelix-e2e/fixtures/wire";
import type { Step } from "../suite-types.ts";
import type { ReplayOptions } from "../test-cassette.ts";

/** One request, in the same form for every protocol, and as it was sent. */
export interface ReceivedRequest extends ModelRequest {
  /** Its place in `requests`, from 0. A finding names it as `exchange`. */
  index: number;
  protocol: WireId;
  /** The newest text in the user's role. */
  prompt: string;
  path: string;
  headers: Record<string, string | string[] | undefined>;
  /** Later requests share parts of it, so do not change it. */
  body: Record<string, unknown>;
}

export type StepChooser = (request: ReceivedRequest) => Step | Promise<Step>;

export interface ModelOptions extends ReplayOptions {
  /** One reply for each request, in order of arrival; the last answers all the rest. Or a function that gives each reply. */
  steps?: Step[] | StepChooser;
  /** A script file, which each conversation plays from its start. */
  script?: string | URL;
  /** Your own mock, or a real service. It gets each request with the client's own key. */
  baseUrl?: string;
  /** The file that `replay` reads and `record` writes. The other modes write it only if it is missing. */
  cassette?: string | URL;
  /** Whether to write the `cassette`, whatever the mode. A script never replaces live replies. */
  record?: boolean;
  /**
   * `record` saves the replies of `baseUrl`, or else those of the steps. Default: with a cassette, `replay`, or `record`
   * when `DHELIX_E2E_RECORD=1`; else `live` with a `baseUrl`; else `scripted`.
   */
  mode?: "scripted" | "live" | "record" | "replay";
  /** The service to stand in for. Default: each protocol's own vendor, with no limit on length. */
  provider?: { profile?: ProfileId; contextWindow?: number };
  /** What the agent's tools do, as in an agent file, where their names and arguments do not tell. */
  tools?: Record<string, string | object>;
  /** On 127.0.0.1. Default: a free one. */
  port?: number;
}

export interface Model extends AsyncDisposable {
  /** An OpenAI base URL, which takes any key. */
  url: string;
  /** The base URL for Anthropic's and Google's clients. */
  origin: string;
  /** The variables that lead a child process here. */
  env: Record<string, string>;
  requests: ReceivedRequest[];
  findings: RuleFinding[];
  /** Saves a recording. Rejects if a step could not be played, or a replay left its cassette or did not finish it. */
  close(): Promise<void>;
}
