import type { VNode } from "preact";
import { formatShare } from "../src/content/hidden-tests.ts";
import type { TurnSeries } from "../src/content/turn-series.ts";
import { ChartFrame, Plot, seriesClass, useChartWidth } from "./chart-frame.tsx";

const TITLE = "Hidden tests that hold";

/** The share of hidden tests that hold after each turn. A line stops where its sessions did. */
export function HiddenTests({ data: { turns, series } }: { data: TurnSeries }): VNode | null {
  const width = useChartWidth();
  if (series.every(({ hiddenTests }) => hiddenTests.every((share) => share === null))) return null;
  const length = Math.max(...series.map(({ hiddenTests }) => hiddenTests.length));
  const plot = new Plot(width, length, 1, formatShare);
  const labels = Array.from({ length }, (_, turn) => `${turn}`);
  return (
    <div class="charts">
      <ChartFrame title={TITLE} description={`${TITLE}, by turn`} plot={plot} labels={labels}>
        {series.map(({ label, hiddenTests }, nth) => {
          const points = hiddenTests.flatMap((share, turn) =>
            share === null ? [] : { share, turn, x: plot.x(turn), y: plot.y(share) },
          );
          return (
            <g key={label} class={seriesClass(nth)}>
              <polyline points={points.map(({ x, y }) => `${x},${y}`).join(" ")} />
              {points.map(({ share, turn, x, y }) => (
                <circle key={turn} cx={x} cy={y} r="3.5" fill="currentColor">
                  <title>{`Turn ${turn}, ${turns[turn]}\n${label}: ${formatShare(share)}`}</title>
                </circle>
              ))}
            </g>
          );
        })}
      </ChartFrame>
    </div>
  );
}
