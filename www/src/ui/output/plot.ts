// Series as uPlot takes them. It is given places from 0 to 1 and ready ticks, as its own loop for ticks never ends on
// spans that are very wide, very narrow or far from zero.

import type UPlot from 'uplot';
import type { Scalar } from '../../document/buffer-data.js';
import { columnOf, textOf, type Contents, type Grid } from '../../engine/contents.js';
import { colorProperty, resolveColor } from '../palette.js';
import { censusOf, isFiniteScalar, Scale, type Census, type Limits, type Tick } from '../../engine/scale.js';
import { linearTicks } from '../../engine/ticks.js';

export const MAX_SERIES = 8;
export const NOT_FINITE_PROPERTY = '--bad';

const HEIGHT = 190;
const MARGIN = 0.06;
const TICKS = 5;
const FONT = '11px system-ui, sans-serif';
/** A canvas draws no line whose end is very far outside it. */
const FARTHEST = 1000;
/** More would be too narrow to see, and would overflow uPlot's stack. */
const MAX_GAPS = 4096;

/** The rows from `first` up to `end`. */
export type Span = readonly [first: number, end: number];

export interface Curves {
  readonly series: readonly ArrayLike<Scalar>[];
  readonly census: Census;
  readonly ticks: readonly Tick[];
  readonly data: UPlot.AlignedData;
}

/** uPlot breaks a line at null, and draws on past undefined. */
type Place = number | null | undefined;

function placesOf(values: ArrayLike<Scalar>, scale: Scale): Place[] {
  const places = new Array<Place>(values.length).fill(undefined);
  const shortestGap = values.length / MAX_GAPS;
  let gapStart = 0;
  for (let at = 0; at < values.length; at++) {
    const place = scale.place(values[at]);
    if (!Number.isFinite(place)) continue;
    if (at - gapStart >= shortestGap) places.fill(null, gapStart, at);
    places[at] = Math.max(-FARTHEST, Math.min(FARTHEST, place));
    gapStart = at + 1;
  }
  return places;
}

export function curvesOf(contents: Contents, grid: Grid, limits: Limits, [first, end]: Span): Curves {
  const series = grid.columns
    .slice(0, MAX_SERIES)
    .map((_, column) => columnOf(contents, grid, column, first, end));
  const census = censusOf(series, limits.log);
  const scale = new Scale(census, limits);
  const rows = new Float64Array(end - first);
  for (let at = 0; at < rows.length; at++) rows[at] = first + at;
  return {
    series,
    census,
    ticks: scale.ticks(TICKS),
    data: [rows, ...series.map((values) => placesOf(values, scale))],
  };
}

/** A line cannot show a value that has gaps on both sides. */
function loneValues({ data }: UPlot, series: number): number[] {
  const places = data[series];
  const lone: number[] = [];
  let sinceGap = 0;
  let latest = 0;
  for (let at = 0; at <= places.length; at++) {
    if (typeof places[at] === 'number') {
      sinceGap++;
      latest = at;
    } else if (places[at] === null || at === places.length) {
      if (sinceGap === 1) lone.push(latest);
      sinceGap = 0;
    }
  }
  return lone;
}

function markNotFinite(plot: UPlot, { series, census }: Curves): void {
  if (census.nans + census.infinities === 0) return;
  const { ctx, bbox, data } = plot;
  const pixels = new Set<number>();
  for (const values of series) {
    for (let at = 0; at < values.length; at++) {
      if (!isFiniteScalar(values[at])) pixels.add(Math.round(plot.valToPos(data[0][at], 'x', true)));
    }
  }
  const width = Math.ceil(2 * devicePixelRatio);
  ctx.save();
  ctx.fillStyle = resolveColor(NOT_FINITE_PROPERTY);
  for (const x of pixels) ctx.fillRect(x - width / 2, bbox.top + bbox.height - 4 * width, width, 4 * width);
  ctx.globalAlpha = 0.25;
  for (const x of pixels) ctx.fillRect(x - width / 2, bbox.top, width, bbox.height);
  ctx.restore();
}

const ruler = Object.assign(document.createElement('canvas').getContext('2d')!, { font: FONT });

const widthOf = (labels: readonly string[]): number =>
  Math.max(...labels.map((label) => ruler.measureText(label).width));

interface Setting {
  readonly names: readonly string[];
  readonly width: number;
  /** What is being drawn. */
  readonly current: () => Curves;
  readonly onSelect: (span: Span) => void;
}

export function optionsFor({ names, width, current, onSelect }: Setting): UPlot.Options {
  const axis: UPlot.Axis = {
    stroke: resolveColor('--muted'),
    font: FONT,
    grid: { stroke: resolveColor('--line'), width: 1 },
    ticks: { show: false },
  };

  const labels = (): string[] => current().ticks.map(({ label }) => label);
  const across: UPlot.Axis = {
    ...axis,
    size: 24,
    splits: ({ bbox }, _, first, last) => {
      const count = bbox.width / devicePixelRatio / (widthOf([String(last)]) + 24);
      return linearTicks(first, last, Math.max(2, count), 1);
    },
    values: (_, rows) => rows.map(String),
  };
  const upward: UPlot.Axis = {
    ...axis,
    size: () => Math.max(34, widthOf(labels()) + 14),
    splits: () => current().ticks.map(({ place }) => place),
    values: labels,
  };
  const series = names.map((label, index): UPlot.Series => ({
    label,
    stroke: resolveColor(colorProperty(index)),
    width: 1.5,
    points: { filter: (plot, series, showsAll) => (showsAll ? null : loneValues(plot, series)) },
    value: (_plot, _place, _series, at) => {
      const value = at === null ? undefined : current().series[index]?.[at];
      return value === undefined ? '--' : textOf(value);
    },
  }));
  const select = (plot: UPlot): void => {
    const { left, width } = plot.select;
    const first = Math.floor(plot.posToVal(left, 'x'));
    const last = Math.ceil(plot.posToVal(left + width, 'x'));
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (width > 0) onSelect([Math.max(0, first), last + 1]);
  };
  return {
    width,
    height: HEIGHT,
    cursor: { drag: { setScale: false, dist: 4 } },
    hooks: { draw: [(plot) => markNotFinite(plot, current())], setSelect: [select] },
    scales: {
      x: {
        time: false,
        range: ({ data: [rows] }) => [rows[0], Math.max(rows[rows.length - 1], rows[0] + 1)],
      },
      y: { range: [-MARGIN, 1 + MARGIN] },
    },
    axes: [across, upward],
    series: [{ label: 'index' }, ...series],
  };
}
