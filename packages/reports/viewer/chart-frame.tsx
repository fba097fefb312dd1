import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Parent } from "./parts.tsx";

export const CHART_HEIGHT = 150;
const TOP = 8;
const BOTTOM = CHART_HEIGHT - 22;
const LABEL_GAP = 8;
/** Enough on average for an axis label, even for "100%". */
const CHARACTER_WIDTH = 8;
const COLOURS = 6;
/** As `.charts` is laid out. */
const ROW = { maxWidth: 1110, margins: 66, minChartWidth: 240, gap: 28 };

/** The width of each of `count` charts that share a row. A chart that only shrank would shrink its labels too. */
export function useChartWidth(count = 1): number {
  const [windowWidth, setWindowWidth] = useState(innerWidth);
  useEffect(() => {
    const follow = (): void => setWindowWidth(innerWidth);
    follow();
    addEventListener("resize", follow);
    return () => removeEventListener("resize", follow);
  }, []);
  const room = Math.min(ROW.maxWidth, windowWidth - ROW.margins) + ROW.gap;
  const fitting = Math.floor(room / (ROW.minChartWidth + ROW.gap));
  return room / Math.max(1, Math.min(count, fitting)) - ROW.gap;
}

export const seriesClass = (nth: number): string => `series-${nth % COLOURS}`;

/** A round number at or above `value`, counted in `unit`s, whose half is round too. */
export function ceiling(value: number, unit = 1): number {
  const magnitude = unit * 10 ** Math.floor(Math.log10(value / unit));
  return magnitude * ([1, 2, 3, 4, 6, 8].find((step) => step * magnitude >= value) ?? 10);
}

/** Where things go in a chart whose columns are of equal width. */
export class Plot {
  readonly ticks: { value: number; label: string }[];
  /** It leaves room for the longest label. */
  readonly left: number;
  readonly slot: number;

  constructor(
    readonly width: number,
    columns: number,
    private readonly top: number,
    format: (value: number) => string,
  ) {
    this.ticks = [0, top / 2, top].map((value) => ({
      value,
      label: value === 0 ? "0" : format(value),
    }));
    this.left =
      LABEL_GAP + CHARACTER_WIDTH * Math.max(...this.ticks.map(({ label }) => label.length));
    this.slot = (width - this.left) / columns;
  }

  x(column: number): number {
    return this.left + this.slot * (column + 0.5);
  }

  y(value: number): number {
    return BOTTOM - (value / this.top) * (BOTTOM - TOP);
  }
}

interface Props extends Parent {
  title: string;
  description: string;
  plot: Plot;
  /** One for each column. Only as many as fit are shown. */
  labels: readonly string[];
}

export function ChartFrame({ title, description, plot, labels, children }: Props): VNode {
  const longest = Math.max(...labels.map((label) => label.length)) * CHARACTER_WIDTH;
  const every = Math.ceil((longest + LABEL_GAP * 2) / plot.slot);
  const middleOf = (column: number): number => Math.min(plot.x(column), plot.width - longest / 2);
  return (
    <figure>
      <figcaption>{title}</figcaption>
      <svg viewBox={`0 0 ${plot.width} ${CHART_HEIGHT}`} role="img" aria-label={description}>
        {plot.ticks.map(({ value, label }) => (
          <g key={value} transform={`translate(0 ${plot.y(value)})`}>
            <line x1={plot.left} x2={plot.width} />
            <text x={plot.left - LABEL_GAP} y="4" text-anchor="end">
              {label}
            </text>
          </g>
        ))}
        {labels.map(
          (label, column) =>
            column % every === Math.floor((every - 1) / 2) && (
              <text key={column} x={middleOf(column)} y={CHART_HEIGHT - 5} text-anchor="middle">
                {label}
              </text>
            ),
        )}
        {children}
      </svg>
    </figure>
  );
}

export function Legend({ labels }: { labels: readonly string[] }): VNode {
  return (
    <p class="legend">
      {labels.map((label, nth) => (
        <span key={label}>
          <i class={seriesClass(nth)} />
          {label}
        </span>
      ))}
    </p>
  );
}
