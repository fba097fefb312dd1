/** A JavaScript expression over the exports of a module. */
export interface Call {
  module?: string;
  call: string;
}

export type Answer =
  | { kind: "value"; value: unknown }
  | { kind: "thrown"; text: string }
  /** The call could not be made, or never ended. That is no exception of the code under test. */
  | { kind: "broken"; text: string };
