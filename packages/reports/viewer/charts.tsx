import type { VNode } from "preact";
import type { Measure, TurnSeries } from "../src/content/turn-series.ts";
import { formatCost, formatTime, formatTokens } from "../src/model/wording.ts";

/** Shared between the charts that have something to show. */
const ROW_WIDTH = 1050;
const HEIGHT = 150;
const PLOT = { left: 46, top: 8, bottom: HEIGHT - 22 };
/** Between bars, as a share of one. */
const GAP = 0.12;
const COLOURS = 6;
const MAX_TURN_LABELS = 12;

const MEASURES: Record<
  Measure,
  { title: string; format(value: number): string; unknown: string; zero: string }
> = {
  tokens: {
    title: "Tokens",
    format: formatTokens,
    unknown: "Tokens are unknown where replies state no usage.",
    zero: "No tokens were used.",
  },
  cost: {
    title: "Cost",
    format: formatCost,
    unknown: "Cost is unknown where a price or a usage is missing.",
    zero: "Nothing was paid for.",
  },
  time: {
    title: "Time",
    format: formatTime,
    unknown: "Time is unknown until a turn has ended.",
    zero: "No time passed.",
  },
};

const highestOf = ({ series }: TurnSeries, measure: Measure): number =>
  Math.max(0, ...series.flatMap((one) => one[measure].map((value) => value ?? 0)));

function noteOn(data: TurnSeries, measure: Measure): string | undefined {
  if (data.series.some((one) => one[measure].every((value) => value === null))) {
    return MEASURES[measure].unknown;
  }
  return highestOf(data, measure) === 0 ? MEASURES[measure].zero : undefined;
}

/** A round number at or above `value`, whose half is round too. */
function ceiling(value: number, measure: Measure): number {
  const unit = measure === "time" && value > 60_000 ? 60_000 : 1;
  const magnitude = unit * 10 ** Math.floor(Math.log10(value / unit));
  return magnitude * ([1, 2, 3, 4, 6, 8].find((step) => step * magnitude >= value) ?? 10);
}

function Chart({
  data,
  measure,
  width,
}: {
  data: TurnSeries;
  measure: Measure;
  width: number;
}): VNode {
  const { turns, series } = data;
  const { title, format } = MEASURES[measure];
  const highest = highestOf(data, measure);
  const top = ceiling(highest, measure);
  const slot = (width - PLOT.left) / turns.length;
  const bar = Math.min(36, (slot * 0.74) / series.length);
  const centreOf = (turn: number): number => PLOT.left + slot * (turn + 0.5);
  const heightOf = (value: number): number => (value / top) * (PLOT.bottom - PLOT.top);
  return (
    <figure>
      <figcaption>{title}</figcaption>
      <svg
        viewBox={`0 0 ${width} ${HEIGHT}`}
        role="img"
        aria-label={`${title} by turn, up to ${format(highest)}`}
      >
        {[0, top / 2, top].map((value) => (
          <g key={value} transform={`translate(0 ${PLOT.bottom - heightOf(value)})`}>
            <line x1={PLOT.left} x2={width} />
            <text x={PLOT.left - 8} y="4" text-anchor="end">
              {value === 0 ? 0 : format(value)}
            </text>
          </g>
        ))}
        {turns.map((name, turn) => (
          <g key={turn}>
            {turn % Math.ceil(turns.length / MAX_TURN_LABELS) === 0 && (
              <text x={centreOf(turn)} y={HEIGHT - 5} text-anchor="middle">
                {turn}
              </text>
            )}
            {series.map(
              ({ label, [measure]: { [turn]: value } }, nth) =>
                value != null && (
                  <rect
                    key={label}
                    class={`series-${nth % COLOURS}`}
                    x={centreOf(turn) + bar * (nth - series.length / 2 + GAP / 2)}
                    y={PLOT.bottom - heightOf(value)}
                    width={bar * (1 - GAP)}
                    height={heightOf(value)}
                    rx="1.5"
                  >
                    <title>{`Turn ${turn}, ${name}\n${label}: ${format(value)}`}</title>
                  </rect>
                ),
            )}
          </g>
        ))}
      </svg>
    </figure>
  );
}

export function Charts({ data }: { data: TurnSeries }): VNode {
  const measures = ["tokens", "cost", "time"] as const;
  const drawn = measures.filter((measure) => highestOf(data, measure) > 0);
  const width = Math.min(innerWidth, ROW_WIDTH / drawn.length);
  return (
    <>
      <div class="card">
        <div class="charts">
          {drawn.map((measure) => (
            <Chart key={measure} data={data} measure={measure} width={width} />
          ))}
        </div>
        {data.series.length > 1 && (
          <p class="legend">
            {data.series.map(({ label }, nth) => (
              <span key={label}>
                <i class={`series-${nth % COLOURS}`} />
                {label}
              </span>
            ))}
          </p>
        )}
      </div>
      <p class="footnote">{measures.flatMap((measure) => noteOn(data, measure) ?? []).join(" ")}</p>
    </>
  );
}
