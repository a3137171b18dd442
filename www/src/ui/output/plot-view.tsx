import { useEffect, useRef } from 'react';
import UPlot from 'uplot';
import type { DocView } from '../../document/schema.js';
import { columnOf, gridOf, type Contents } from '../../engine/contents.js';
import { useDark } from '../../state/theme.js';
import { colorProperty, resolveColor } from '../palette.js';
import { useSize } from '../use-size.js';

const HEIGHT = 190;
const MAX_SERIES = 8;

function tick(value: number | null): string {
  if (value === null) return '';
  const size = Math.abs(value);
  return size >= 1e5 || (size > 0 && size < 1e-3)
    ? value.toExponential(1).replace('.0', '')
    : String(Number(value.toPrecision(5)));
}

function optionsFor(names: readonly string[], { log, min, max }: DocView, width: number): UPlot.Options {
  const line = { stroke: resolveColor('--line'), width: 1 };
  const axis: UPlot.Axis = {
    stroke: resolveColor('--muted'),
    font: '11px system-ui, sans-serif',
    grid: log
      ? {
          ...line,
          filter: (_, splits) => splits.map((split) => (Number.isInteger(Math.log10(split)) ? split : null)),
        }
      : line,
    ticks: { show: false },
    values: (_, splits) => splits.map(tick),
  };
  const range: UPlot.Range.Function = (_, least, most) => {
    const [low, high] = log
      ? UPlot.rangeLog(least || 1, most || 1, 10, true)
      : least === most
        ? [least - 1, most + 1]
        : UPlot.rangeNum(least, most, 0.1, true);
    const usable = (bound: number | undefined): number | undefined =>
      log && !(bound! > 0) ? undefined : bound;
    return [usable(min) ?? low, usable(max) ?? high];
  };
  const series = names.map((label, index): UPlot.Series => ({
    label,
    stroke: resolveColor(colorProperty(index)),
    width: 1.5,
    value: (_, value) => tick(value) || '--',
  }));
  return {
    width,
    height: HEIGHT,
    scales: {
      x: { time: false, range: (_, first, last) => [first, Math.max(last, 1)] },
      y: { distr: log ? 3 : 1, range },
    },
    axes: [
      { ...axis, grid: line, size: 24 },
      { ...axis, size: 50 },
    ],
    series: [{ label: 'index' }, ...series],
  };
}

export function PlotView({ contents, view }: { contents: Contents; view: DocView }) {
  const [element, { width }] = useSize();
  const plot = useRef<UPlot>(null);
  const dark = useDark();
  const grid = gridOf(contents, MAX_SERIES);
  const names = grid.columns.slice(0, MAX_SERIES);
  const look = [names.join(), view, width, dark];

  useEffect(() => {
    const made = new UPlot(optionsFor(names, view, width), undefined, element.current!);
    plot.current = made;
    return () => made.destroy();
  }, look);

  useEffect(() => {
    const drawable = (value: number): number | null =>
      Number.isFinite(value) && (!view.log || value > 0) ? value : null;
    const series = names.map((_, column) => Array.from(columnOf(contents, grid, column), drawable));
    plot.current!.setData([series[0].map((_, row) => row), ...series]);
  }, [contents, ...look]);

  return <div ref={element} className="plot" role="img" aria-label={`${view.buffer} as plot`} />;
}
