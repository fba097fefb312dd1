/** The person at the other end, as one turn of an agent's loop sees them. */
export interface User {
  /** Aborts when they interrupt the turn. */
  signal: AbortSignal;
  /** Resolves to whether they allow the call. */
  permits(call: { name: string; arguments: string }): Promise<boolean>;
  /** The id under which to keep the conversation, if they may want to resume it. */
  keepAs?: string;
}
