// Only the rows in sight exist, so the length of the buffer does not matter.

import { useRef, useState } from 'react';
import { grouped } from '../../document/limits.js';
import type { DocView } from '../../document/schema.js';
import { gridOf, textAt, type Contents } from '../../engine/contents.js';

const ROW_HEIGHT = 22;
const VISIBLE_ROWS = 10;
const SCROLLBAR_HEIGHT = 12;
/** Browsers cap an element's height, so past this a pixel of scrolling stands for more. */
const MAX_TRAVEL = 8_000_000;

function coordinates(row: number, shape: readonly number[]): string {
  let rest = row;
  const along = (extent: number): number => {
    const place = rest % extent;
    rest = Math.floor(rest / extent);
    return place;
  };
  return shape.map(along).join(', ');
}

export function TableView({ contents, view }: { contents: Contents; view: DocView }) {
  const { columns, rows, rowShape } = gridOf(contents);
  const scroller = useRef<HTMLDivElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  const visible = Math.min(rows, VISIBLE_ROWS);
  const hidden = rows - visible;
  const step = Math.min(ROW_HEIGHT, MAX_TRAVEL / hidden);
  const first = Math.min(hidden, Math.round(scrollTop / step));
  const spare = columns.length > 2 ? SCROLLBAR_HEIGHT : 0;
  const height = (visible + 1) * ROW_HEIGHT + spare;
  return (
    <>
      <div
        ref={scroller}
        className="table"
        style={{ height }}
        tabIndex={0}
        role="region"
        aria-label={`${view.buffer} as table`}
        onScroll={({ currentTarget }) => setScrollTop(currentTarget.scrollTop)}
      >
        <table aria-rowcount={rows + 1} style={{ lineHeight: `${ROW_HEIGHT}px` }}>
          <thead>
            <tr>
              {['index', ...columns].map((column, position) => (
                <th key={position} scope="col">
                  {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {Array.from({ length: visible }, (_, offset) => first + offset).map((row, offset) => (
              <tr key={offset} aria-rowindex={row + 2}>
                <th scope="row">{coordinates(row, rowShape)}</th>
                {columns.map((_, column) => (
                  <td key={column}>{textAt(contents, row * columns.length + column)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
        <div style={{ height: hidden * step + (hidden && spare) }} />
      </div>
      {hidden > 0 && (
        <div className="table-footer">
          <span className="grow">{grouped(rows)} rows</span>
          <input
            type="number"
            min={0}
            max={rows - 1}
            aria-label="Go to row"
            placeholder="Go to row"
            onChange={({ target }) => scroller.current?.scrollTo({ top: (target.valueAsNumber || 0) * step })}
          />
        </div>
      )}
    </>
  );
}
