import { useEffect, useMemo, useRef, useState } from 'react';
import UPlot from 'uplot';
import { grouped } from '../../document/limits.js';
import type { DocView } from '../../document/schema.js';
import { gridOf, type Contents } from '../../engine/contents.js';
import { useDark } from '../../state/theme.js';
import { useSize } from '../use-size.js';
import { curvesOf, MAX_SERIES, NOT_FINITE_PROPERTY, optionsFor, type Span } from './plot.js';
import { Remarks } from './remarks.js';

export function PlotView({ contents, view }: { contents: Contents; view: DocView }) {
  const [element, { width }] = useSize();
  const dark = useDark();
  const [selected, select] = useState<Span>();
  const grid = gridOf(contents, MAX_SERIES);
  const zoom = selected && selected[1] <= grid.rows ? selected : undefined;
  const curves = useMemo(
    () => curvesOf(contents, grid, view, zoom ?? [0, grid.rows]),
    [contents, view, zoom],
  );
  const plot = useRef<UPlot>(null);
  const drawn = useRef(curves);
  const names = grid.columns.slice(0, MAX_SERIES);

  useEffect(() => {
    if (width === 0) return;
    const options = optionsFor({ names, width, current: () => drawn.current, onSelect: select });
    const made = (plot.current = new UPlot(options, curves.data, element.current!));
    return () => {
      plot.current = null;
      made.destroy();
    };
  }, [JSON.stringify(names), width, dark]);

  // uPlot draws in a microtask, so it does so once for both effects.
  useEffect(() => {
    drawn.current = curves;
    plot.current?.setData(curves.data);
    plot.current?.redraw(false, true);
  }, [curves]);

  return (
    <>
      <div
        ref={element}
        className="plot"
        role="img"
        aria-label={`${view.buffer} as plot`}
        aria-description={`Its axis reads ${curves.ticks.map(({ label }) => label).join(', ')}`}
        onDoubleClick={() => select(undefined)}
      />
      <Remarks census={curves.census} limits={view} mark={`var(${NOT_FINITE_PROPERTY})`}>
        {grid.columns.length > MAX_SERIES && (
          <li>
            The first {MAX_SERIES} of {grouped(grid.columns.length)} columns
          </li>
        )}
        {zoom && (
          <li>
            <button type="button" className="link" onClick={() => select(undefined)}>
              Show all rows
            </button>
          </li>
        )}
      </Remarks>
    </>
  );
}
