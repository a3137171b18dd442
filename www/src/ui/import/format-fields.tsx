import { NO_CHOICES, type Choices } from '../../files/csv/choices.js';
import {
  DECIMAL_MARKS,
  DELIMITERS,
  ENCODINGS,
  HEADING_ROWS,
  NO_HEADING,
  type Format,
} from '../../files/csv/format.js';
import type { Preview } from '../../files/csv/reader.js';
import { SelectField } from '../fields.js';

export interface ChoosingProps {
  preview: Preview;
  choices: Choices;
  change: (changes: Partial<Choices>) => void;
}

const LAYOUTS = { columns: 'Separate buffers', grid: 'One grid' };

interface CaptionedProps<T extends string> {
  label: string;
  value: T;
  captions: Record<T, string>;
  onChoose: (value: T) => void;
}

function Captioned<T extends string>({ captions, ...rest }: CaptionedProps<T>) {
  return <SelectField {...rest} options={Object.keys(captions) as T[]} caption={(key) => captions[key]} />;
}

export function FormatFields({
  preview,
  choices,
  change,
  hasTarget,
}: ChoosingProps & { hasTarget: boolean }) {
  const format = { ...preview.format, ...choices.format };
  const choose = (changes: Partial<Format>): void => change({ format: { ...choices.format, ...changes } });
  const rows = preview.lines + (preview.format.headingRow === NO_HEADING ? 0 : 1);
  const headingRows = [NO_HEADING, ...Array(Math.min(rows, HEADING_ROWS)).keys()];
  return (
    <div className="import-format">
      <Captioned
        label="Delimiter"
        value={format.delimiter}
        captions={DELIMITERS}
        // What was chosen for the old columns means nothing for the new.
        onChoose={(delimiter) =>
          change({ ...NO_CHOICES, rows: choices.rows, format: { ...choices.format, delimiter } })
        }
      />
      <Captioned
        label="Decimal mark"
        value={format.decimalMark}
        captions={DECIMAL_MARKS}
        onChoose={(decimalMark) => choose({ decimalMark })}
      />
      <Captioned
        label="Encoding"
        value={format.encoding}
        captions={ENCODINGS}
        onChoose={(encoding) => choose({ encoding })}
      />
      <SelectField
        label="Headings"
        value={String(format.headingRow)}
        options={headingRows.map(String)}
        caption={(row) => (Number(row) === NO_HEADING ? 'None' : `In row ${Number(row) + 1}`)}
        onChoose={(row) => choose({ headingRow: Number(row) })}
      />
      {!hasTarget && (
        <Captioned
          label="Import as"
          value={(choices.asGrid ?? preview.asGrid) ? 'grid' : 'columns'}
          captions={LAYOUTS}
          onChoose={(layout) => change({ asGrid: layout === 'grid' })}
        />
      )}
    </div>
  );
}
