import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useEffect, useState } from 'react';
import { namesFor, shapeAfterImport } from '../../document/arrivals.js';
import { grouped } from '../../document/limits.js';
import { extentsOf } from '../../document/lookup.js';
import type { Doc, DocBuffer } from '../../document/schema.js';
import { GRID, NO_CHOICES, type Choices } from '../../files/csv/choices.js';
import { counted } from '../../files/csv/findings.js';
import { NO_HEADING } from '../../files/csv/format.js';
import type { Place } from '../../files/csv/plan.js';
import type { Preview } from '../../files/csv/reader.js';
import { useDoc } from '../../state/editor.js';
import { Button } from '../buttons.js';
import { Fault } from '../fields.js';
import { useVirtualRows } from '../use-virtual-rows.js';
import { titleOfFile, Unread, type ImportProps } from './chosen-file.js';
import { FindingList } from './finding-list.js';
import { FormatFields } from './format-fields.js';
import { ImportFooter, type Import } from './import-footer.js';
import { PreviewTable, ROW_HEIGHT, TypeSelect } from './preview-table.js';
import { useCsvPreview } from './use-csv-preview.js';

/** A small screen needs its room for the findings. */
const visibleRows = (): number => (matchMedia('(width < 700px), (height < 700px)').matches ? 5 : 10);
const COLUMNS_A_PAGE = 30;
const LISTED_NAMES = 6;

type Definition = Pick<DocBuffer, 'name' | 'shape'> & { type: string };

function listed(names: readonly string[]): string {
  const rest = names.length - LISTED_NAMES;
  return new Intl.ListFormat('en').format(
    rest > 1 ? [...names.slice(0, LISTED_NAMES), `${rest} more`] : names,
  );
}

/** Of the buffers that are ready. */
function definitionsOf(doc: Doc, { buffers, format }: Preview, { file, target }: ImportProps): Definition[] {
  const ready = buffers.filter(({ isReady }) => isReady);
  if (target) {
    const { name, type } = target;
    return ready.map(({ shape }) => ({
      name,
      type: type as string,
      shape: shapeAfterImport(doc, target, shape),
    }));
  }
  const isWholeFile = buffers[0]?.id === GRID || (buffers.length === 1 && format.headingRow === NO_HEADING);
  const names = namesFor(
    doc,
    ready.map(({ title }) => (isWholeFile ? titleOfFile(file) : title)),
  );
  return ready.map(({ type, shape }, position) => ({ name: names[position], type, shape }));
}

function ColumnPager({
  first,
  width,
  turnTo,
}: {
  first: number;
  width: number;
  turnTo: (first: number) => void;
}) {
  const end = Math.min(first + COLUMNS_A_PAGE, width);
  return (
    <>
      <Button
        label="Earlier columns"
        icon={ChevronLeft}
        text=""
        disabled={first === 0}
        onClick={() => turnTo(first - COLUMNS_A_PAGE)}
      />
      Columns {grouped(first + 1)} to {grouped(end)}
      <Button
        label="Later columns"
        icon={ChevronRight}
        text=""
        disabled={end === width}
        onClick={() => turnTo(end)}
      />
    </>
  );
}

export function CsvImport(source: ImportProps) {
  const doc = useDoc();
  const [choices, setChoices] = useState<Choices>(NO_CHOICES);
  const [lines, setLines] = useState(0);
  const [firstColumn, setFirstColumn] = useState(0);
  const [soughtColumn, seekColumn] = useState<number>();
  const [rowsInSight] = useState(visibleRows);
  const virtual = useVirtualRows(lines, rowsInSight, ROW_HEIGHT);
  const frame = { firstLine: virtual.first, lines: rowsInSight, firstColumn, columns: COLUMNS_A_PAGE };
  const { preview, isCurrent, fault, take } = useCsvPreview(source, choices, frame);
  if (preview && preview.lines !== lines) setLines(preview.lines);
  if (preview && firstColumn > 0 && firstColumn >= preview.width) setFirstColumn(0);

  // The column may be on a page that has yet to come.
  useEffect(() => {
    const head = virtual.scroller.ref.current?.querySelector(`[data-column="${soughtColumn}"]`);
    head?.scrollIntoView({ block: 'nearest', inline: 'center' });
    if (head) seekColumn(undefined);
  }, [soughtColumn, preview]);

  if (!preview || fault) return <Unread fault={fault} />;
  const change = (changes: Partial<Choices>): void => setChoices({ ...choices, ...changes });
  const choosing = { preview, choices, change };
  const reveal = ({ row, column }: Place): void => {
    virtual.scrollToRow(row - Math.ceil(rowsInSight / 2));
    setFirstColumn(column - (column % COLUMNS_A_PAGE));
    seekColumn(column);
  };

  const definitions = definitionsOf(doc, preview, source);
  const heldBack = preview.buffers.filter(({ isBlocked }) => isBlocked).map(({ title }) => title);
  const grid = preview.buffers.find(({ id }) => id === GRID && !source.target);
  const prepare = async (): Promise<Import> => {
    const arrivals = (await take()).map(({ data, headings }, position) => {
      const { name, type, shape } = definitions[position];
      return { name, contents: { type, shape, data, headings }, view: 'table' as const };
    });
    const without = heldBack.length > 0 ? `, without ${listed(heldBack)}` : '';
    return { arrivals, summary: listed(definitions.map(({ name }) => name)) + without };
  };
  const described = definitions.map(
    ({ name, type, shape }) => `${name} (${extentsOf(doc, shape).map(grouped).join(' × ')} of ${type})`,
  );
  return (
    <>
      <FormatFields {...choosing} hasTarget={source.target !== undefined} />
      {preview.width > 0 && (
        <div className="import-sheet" aria-busy={!isCurrent}>
          <PreviewTable {...choosing} virtual={virtual} />
          <div className="table-footer">
            <span className="grow">
              {counted(preview.dataRows, 'row')} of data, {counted(preview.width, 'column')}
            </span>
            {preview.width > COLUMNS_A_PAGE && (
              <ColumnPager first={firstColumn} width={preview.width} turnTo={setFirstColumn} />
            )}
            {grid && <TypeSelect buffer={grid} label="Type of the grid" choices={choices} change={change} />}
          </div>
        </div>
      )}
      <Fault>{preview.fault}</Fault>
      <FindingList {...choosing} reveal={reveal} />
      <ImportFooter
        target={source.target}
        prepare={isCurrent && definitions.length > 0 ? prepare : undefined}
      >
        {definitions.length > 0 && (
          <p>
            {source.target ? 'Fills' : 'Makes'} {listed(described)}.
          </p>
        )}
        {heldBack.length > 0 && (
          <p className="held-back">
            {definitions.length > 0 ? `It leaves out ${listed(heldBack)}, unless you choose` : 'First choose'}{' '}
            what to do with the marked cells.
          </p>
        )}
        {!preview.fault && definitions.length + heldBack.length === 0 && <p>No rows are left to import.</p>}
      </ImportFooter>
    </>
  );
}
