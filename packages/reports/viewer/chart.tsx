import { groupBy, unique } from "@dhelix-e2e/base";
import type { VNode } from "preact";
import { useFollowed } from "./events.ts";

const HEIGHT = 150;
const TOP = 8;
const BOTTOM = HEIGHT - 22;
const LABEL_GAP = 8;
/** Enough on average for an axis label, even for "100%". */
const CHARACTER_WIDTH = 8;
const COLOURS = 10;
/** Lines differ by these too, once the colours have run out. */
const DASHES = ["none", "6 3", "1.5 3", "8 3 1.5 3"];
/** As `.charts` is laid out. */
const ROW = { maxWidth: 1110, margins: 66, minChartWidth: 240, gap: 28 };

/** Lines stand a little apart, so that equal values do not hide each other. */
const MAX_LINE_SHIFT = 7;
/** Between bars, as a share of one. */
const BAR_GAP = 0.12;

/** The width of each of `count` charts that share a row. A chart that only shrank would shrink its labels too. */
function useChartWidth(count: number): number {
  const windowWidth = useFollowed("resize", () => innerWidth);
  const room = Math.min(ROW.maxWidth, windowWidth - ROW.margins) + ROW.gap;
  const fitting = Math.floor(room / (ROW.minChartWidth + ROW.gap));
  return room / Math.max(1, Math.min(count, fitting)) - ROW.gap;
}

const lookOf = (series: number) => ({
  color: `var(--series-${series % COLOURS})`,
  strokeDasharray: DASHES[Math.floor(series / COLOURS) % DASHES.length],
});

/** A round number at or above `value`, counted in `unit`s, whose half is round too. */
export function ceiling(value: number, unit = 1): number {
  const magnitude = unit * 10 ** Math.floor(Math.log10(value / unit));
  return magnitude * ([1, 2, 3, 4, 6, 8].find((step) => step * magnitude >= value) ?? 10);
}

export interface Point {
  column: number;
  series: number;
  value: number;
  tip: string;
  link?: string;
}

/** Where a series has a value that is unknown. No line is drawn through it. */
export type Gap = Pick<Point, "column" | "series">;

function segmentsOf(line: readonly Point[], gaps: readonly Gap[]): Point[][] {
  const own = gaps.filter(({ series }) => series === line[0]?.series);
  return groupBy(line, (point) => own.filter(({ column }) => column < point.column).length);
}

interface Props {
  title: string;
  description: string;
  /** One for each column. Only as many as fit are shown. */
  labels: readonly string[];
  points: readonly Point[];
  gaps?: readonly Gap[];
  /** Where its axis ends. */
  top: number;
  format(value: number): string;
  /** How many bars a column has room for. Without it, each series is a line. */
  bars?: number;
  /** How many charts share its row. */
  among?: number;
}

export function Chart(props: Props): VNode {
  const { title, description, labels, points, gaps = [], top, format, bars, among = 1 } = props;
  const width = useChartWidth(among);
  const widthOf = (texts: readonly string[]): number =>
    CHARACTER_WIDTH * Math.max(...texts.map((text) => text.length));
  const ticks = [0, top / 2, top];
  const tickLabel = (value: number): string => (value === 0 ? "0" : format(value));
  const left = LABEL_GAP + widthOf(ticks.map(tickLabel));
  const slot = (width - left) / labels.length;
  const x = (column: number): number => left + slot * (column + 0.5);
  const lines = unique(points.map(({ series }) => series));
  const shift = Math.min(MAX_LINE_SHIFT, slot / 2 / lines.length);
  const dotX = ({ column, series }: Point): number =>
    x(column) + shift * (lines.indexOf(series) - (lines.length - 1) / 2);
  const y = (value: number): number => BOTTOM - (value / top) * (BOTTOM - TOP);

  const longest = widthOf(labels);
  const every = Math.ceil((longest + LABEL_GAP * 2) / slot);
  function drawLabel(label: string, column: number): VNode | null {
    if (column % every !== Math.floor((every - 1) / 2)) return null;
    const middle = Math.min(x(column), width - longest / 2);
    return (
      <text x={middle} y={HEIGHT - 5} text-anchor="middle">
        {label}
      </text>
    );
  }
  function shapeOf(point: Point): VNode {
    const { column, series, value } = point;
    if (!bars)
      return <circle cx={dotX(point)} cy={y(value)} r={Math.max(1.5, Math.min(3.5, slot / 3))} />;
    const bar = Math.min(36, (slot * 0.74) / bars);
    const start = x(column) + bar * (series - bars / 2 + BAR_GAP / 2);
    const height = y(0) - y(value);
    return <rect x={start} y={y(value)} width={bar * (1 - BAR_GAP)} height={height} rx="1.5" />;
  }
  const cornerOf = (point: Point): string => `${dotX(point)},${y(point.value)}`;
  return (
    <figure class="stack">
      <figcaption class="small">{title}</figcaption>
      <svg viewBox={`0 0 ${width} ${HEIGHT}`} role="img" aria-label={description}>
        {ticks.map((value) => (
          <g transform={`translate(0 ${y(value)})`}>
            <line x1={left} x2={width} />
            <text x={left - LABEL_GAP} y="4" text-anchor="end">
              {tickLabel(value)}
            </text>
          </g>
        ))}
        {labels.map(drawLabel)}
        {groupBy(points, ({ series }) => series).map((line) => (
          <g style={lookOf(line[0].series)}>
            {!bars &&
              segmentsOf(line, gaps).map((segment) => (
                <polyline points={segment.map(cornerOf).join(" ")} />
              ))}
            {line.map((point) => (
              <a href={point.link} tabIndex={point.link ? -1 : undefined}>
                {shapeOf(point)}
                <title>{point.tip}</title>
              </a>
            ))}
          </g>
        ))}
      </svg>
    </figure>
  );
}

/** `labels` are by series. With `points`, it names only the series that have one. */
export function Legend({
  labels,
  points,
}: {
  labels: readonly string[];
  points?: readonly Gap[];
}): VNode {
  const isDrawn = (series: number): boolean => points?.some((one) => one.series === series) ?? true;
  return (
    <p class="legend flow quiet small">
      {labels.map(
        (label, series) =>
          isDrawn(series) && (
            <span>
              <svg viewBox="0 0 20 10" aria-hidden="true" style={lookOf(series)}>
                <path d="M0 5h20" />
              </svg>
              {label}
            </span>
          ),
      )}
    </p>
  );
}
