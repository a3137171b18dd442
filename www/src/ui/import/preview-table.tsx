import { grouped } from '../../document/limits.js';
import type { ShownCell, ShownColumn } from '../../files/csv/excerpt.js';
import type { Outline } from '../../files/csv/reader.js';
import { OFFERED_TYPES } from '../../files/csv/types.js';
import { Select } from '../fields.js';
import { SCROLLBAR_HEIGHT, type VirtualRows } from '../use-virtual-rows.js';
import type { ChoosingProps } from './format-fields.js';

export const ROW_HEIGHT = 26;
const HEAD_HEIGHT = 62;

export function TypeSelect({
  buffer,
  label,
  choices,
  change,
}: Omit<ChoosingProps, 'preview'> & { buffer: Outline; label: string }) {
  return (
    <Select
      label={label}
      value={choices.types[buffer.id] ?? buffer.type}
      options={OFFERED_TYPES}
      onChoose={(type) => change({ types: { ...choices.types, [buffer.id]: type } })}
    />
  );
}

function ColumnHead({ shown, preview, choices, change }: ChoosingProps & { shown: ShownColumn }) {
  const { column, title, isTicked } = shown;
  const buffer = preview.buffers.find(({ id }) => id === column);
  return (
    <th scope="col" data-column={column} className={isTicked ? '' : 'unused'}>
      <label title={title}>
        <input
          type="checkbox"
          aria-label={`Import ${title}`}
          checked={choices.columns[column] ?? choices.allColumns ?? isTicked}
          onChange={({ target }) => change({ columns: { ...choices.columns, [column]: target.checked } })}
        />
        <span>{title}</span>
      </label>
      {buffer && <TypeSelect buffer={buffer} label={`Type of ${title}`} choices={choices} change={change} />}
    </th>
  );
}

function Cell({ cell: { text, mark, becomes, reason } }: { cell: ShownCell }) {
  return (
    <td className={mark} title={reason ?? text} aria-invalid={mark === 'bad' || undefined}>
      {text || (reason && <i>empty</i>)}
      {becomes && <b> → {becomes}</b>}
    </td>
  );
}

export function PreviewTable({ virtual, ...choosing }: ChoosingProps & { virtual: VirtualRows }) {
  const { preview, choices, change } = choosing;
  const { scroller, visible, travel } = virtual;
  const headHeight = preview.asGrid ? ROW_HEIGHT + 4 : HEAD_HEIGHT;
  const allTicked = preview.tickedColumns === preview.width;
  return (
    <div
      {...scroller}
      className="table import-table"
      style={{ height: headHeight + visible * ROW_HEIGHT + SCROLLBAR_HEIGHT }}
      tabIndex={0}
      role="region"
      aria-label="Preview"
    >
      <table aria-rowcount={preview.lines + 1}>
        <thead>
          <tr style={{ height: headHeight }}>
            <th scope="col">
              <label>
                <input
                  type="checkbox"
                  aria-label="Import all columns"
                  checked={allTicked}
                  ref={(box) => void (box && (box.indeterminate = !allTicked && preview.tickedColumns > 0))}
                  onChange={({ target }) => change({ allColumns: target.checked, columns: {} })}
                />
                <span>all</span>
              </label>
            </th>
            {preview.columns.map((shown) => (
              <ColumnHead key={shown.column} shown={shown} {...choosing} />
            ))}
          </tr>
        </thead>
        <tbody>
          {preview.rows.slice(0, visible).map(({ row, isData, cells }, offset) => (
            <tr key={offset} style={{ height: ROW_HEIGHT }}>
              <th scope="row">
                <label>
                  <input
                    type="checkbox"
                    aria-label={`Import row ${row + 1}`}
                    disabled={!isData}
                    checked={isData && (choices.rows[row] ?? true)}
                    onChange={({ target }) => change({ rows: { ...choices.rows, [row]: target.checked } })}
                  />
                  <span>{grouped(row + 1)}</span>
                </label>
              </th>
              {cells.map((cell, position) => (
                <Cell key={position} cell={cell} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <div style={{ height: travel && travel + SCROLLBAR_HEIGHT }} />
    </div>
  );
}
