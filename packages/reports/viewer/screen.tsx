import type { VNode } from "preact";

/** A terminal's text as it stood. Its lines never wrap, and it opens at its end, where the input line is. */
export function Screen({ text }: { text: string }): VNode {
  return (
    <section class="screen" aria-label="The agent's terminal after this turn">
      <pre>{text || "(blank)"}</pre>
    </section>
  );
}
