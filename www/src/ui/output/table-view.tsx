import { grouped } from '../../document/limits.js';
import type { DocView } from '../../document/schema.js';
import { coordinatesOf, gridOf, textOf, type Contents } from '../../engine/contents.js';
import { SCROLLBAR_HEIGHT, useVirtualRows } from '../use-virtual-rows.js';

const ROW_HEIGHT = 22;
const VISIBLE_ROWS = 10;

export function TableView({ contents, view }: { contents: Contents; view: DocView }) {
  const { columns, rows, rowShape } = gridOf(contents);
  const { scroller, first, visible, travel, scrollToRow } = useVirtualRows(rows, VISIBLE_ROWS, ROW_HEIGHT);
  const spare = columns.length > 2 || contents.headings ? SCROLLBAR_HEIGHT : 0;
  const height = (visible + 1) * ROW_HEIGHT + spare;
  return (
    <>
      <div
        {...scroller}
        className="table"
        style={{ height }}
        tabIndex={0}
        role="region"
        aria-label={`${view.buffer} as table`}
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
                <th scope="row">{coordinatesOf(row, rowShape)}</th>
                {columns.map((_, column) => (
                  <td key={column}>{textOf(contents.values[row * columns.length + column])}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
        <div style={{ height: travel && travel + spare }} />
      </div>
      {travel > 0 && (
        <div className="table-footer">
          <span className="grow">{grouped(rows)} rows</span>
          <input
            type="number"
            min={0}
            max={rows - 1}
            aria-label="Go to row"
            placeholder="Go to row"
            onChange={({ target }) => scrollToRow(target.valueAsNumber || 0)}
          />
        </div>
      )}
    </>
  );
}
