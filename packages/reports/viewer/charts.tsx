import type { VNode } from "preact";
import type { Measure, TurnSeries } from "../src/content/turn-series.ts";
import { formatCost, formatTime, formatTokens } from "../src/content/wording.ts";

const [WIDTH, HEIGHT] = [340, 150];
const PLOT = { left: 46, right: WIDTH - 2, top: 8, bottom: HEIGHT - 22 };
const COLOURS = 6;
const MAX_TURN_LABELS = 12;

const MEASURES: Record<Measure, { title: string; format(value: number): string; unknown: string; zero: string }> = {
  tokens: { title: "Tokens", format: formatTokens, unknown: "Unknown: the replies state no usage.", zero: "None." },
  cost: {
    title: "Cost",
    format: formatCost,
    unknown: "Unknown: a price or a usage is missing.",
    zero: "Nothing was paid for.",
  },
  time: { title: "Time", format: formatTime, unknown: "No turn has ended.", zero: "None." },
};

/** A round number at or above `value`, whose half is round too. */
function ceiling(value: number, measure: Measure): number {
  const unit = measure === "time" && value > 60_000 ? 60_000 : 1;
  const magnitude = unit * 10 ** Math.floor(Math.log10(value / unit));
  return magnitude * ([1, 2, 3, 4, 6, 8].find((step) => step * magnitude >= value) ?? 10);
}

function Chart({ data: { turns, series }, measure }: { data: TurnSeries; measure: Measure }): VNode {
  const { title, format, unknown, zero } = MEASURES[measure];
  const known = series.flatMap((one) => one[measure]).filter((value) => value !== null);
  const highest = Math.max(0, ...known);
  const hasGaps = series.some((one) => one[measure].every((value) => value === null));
  const top = ceiling(highest, measure);
  const slot = (PLOT.right - PLOT.left) / turns.length;
  const bar = Math.min(22, (slot * 0.74) / series.length);
  const centreOf = (turn: number): number => PLOT.left + slot * (turn + 0.5);
  const heightOf = (value: number): number => (value / top) * (PLOT.bottom - PLOT.top);
  return (
    <figure>
      <figcaption>
        {title}
        {highest > 0 && hasGaps && <span class="quiet"> · unknown for some</span>}
      </figcaption>
      {highest === 0 ? (
        <p class="empty">{known.length === 0 || hasGaps ? unknown : zero}</p>
      ) : (
        <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={`${title} by turn, up to ${format(highest)}`}>
          {[0, top / 2, top].map((value) => (
            <g key={value} transform={`translate(0 ${PLOT.bottom - heightOf(value)})`}>
              <line x1={PLOT.left} x2={PLOT.right} />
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
                      x={centreOf(turn) + bar * (nth - series.length / 2)}
                      y={PLOT.bottom - heightOf(value)}
                      width={bar * 0.88}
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
      )}
    </figure>
  );
}

export function Charts({ data }: { data: TurnSeries }): VNode {
  return (
    <div class="card">
      <div class="charts">
        {(["tokens", "cost", "time"] as const).map((measure) => (
          <Chart key={measure} data={data} measure={measure} />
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
  );
}
