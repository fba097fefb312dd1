import type { VNode } from "preact";
import { formatShare } from "../src/content/hidden-tests.ts";
import type { TurnSeries } from "../src/content/turn-series.ts";

const MAX_WIDTH = 1050;
const HEIGHT = 150;
const PLOT = { left: 46, top: 8, bottom: HEIGHT - 22 };
const COLOURS = 6;
const MAX_TURN_LABELS = 14;

/** The share of hidden tests that hold after each turn. A line stops where its sessions did. */
export function HiddenTests({ data: { turns, series } }: { data: TurnSeries }): VNode | null {
  if (series.every(({ hiddenTests }) => hiddenTests.every((share) => share === null))) return null;
  const length = Math.max(...series.map(({ hiddenTests }) => hiddenTests.length));
  const width = Math.min(innerWidth, MAX_WIDTH);
  const xOf = (turn: number): number => PLOT.left + ((width - PLOT.left) * (turn + 0.5)) / length;
  const yOf = (share: number): number => PLOT.bottom - share * (PLOT.bottom - PLOT.top);
  const labelled = Array.from({ length }, (_, turn) => turn).filter(
    (turn) => turn % Math.ceil(length / MAX_TURN_LABELS) === 0,
  );
  return (
    <div class="charts">
      <figure>
        <figcaption>Hidden tests that hold</figcaption>
        <svg
          viewBox={`0 0 ${width} ${HEIGHT}`}
          role="img"
          aria-label="Hidden tests that hold, by turn"
        >
          {[0, 0.5, 1].map((share) => (
            <g key={share} transform={`translate(0 ${yOf(share)})`}>
              <line x1={PLOT.left} x2={width} />
              <text x={PLOT.left - 8} y="4" text-anchor="end">
                {formatShare(share)}
              </text>
            </g>
          ))}
          {labelled.map((turn) => (
            <text key={turn} x={xOf(turn)} y={HEIGHT - 5} text-anchor="middle">
              {turn}
            </text>
          ))}
          {series.map(({ label, hiddenTests }, nth) => {
            const points = hiddenTests.flatMap((share, turn) =>
              share === null ? [] : { share, turn },
            );
            return (
              <g key={label} class={`series-${nth % COLOURS}`}>
                <polyline
                  points={points.map(({ share, turn }) => `${xOf(turn)},${yOf(share)}`).join(" ")}
                  fill="none"
                  stroke="currentColor"
                  stroke-width="2"
                />
                {points.map(({ share, turn }) => (
                  <circle key={turn} cx={xOf(turn)} cy={yOf(share)} r="3.5" fill="currentColor">
                    <title>{`Turn ${turn}, ${turns[turn]}\n${label}: ${formatShare(share)}`}</title>
                  </circle>
                ))}
              </g>
            );
          })}
        </svg>
      </figure>
    </div>
  );
}
