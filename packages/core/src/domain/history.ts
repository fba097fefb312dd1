/** Something from an earlier turn that the model was not sent, and that no summary stands for. */
export interface LostHistory {
  turn: number;
  what: "prompt" | "reply" | "tool result";
}

/** What became of the conversation so far, in one turn. */
export interface HistorySeen {
  lost: LostHistory[];
  /** A summary stood for some of it. */
  compacted: boolean;
}
