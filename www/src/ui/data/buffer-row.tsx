import { Download, Eraser, Eye } from 'lucide-react';
import { showBuffer } from '../../document/definition-edits.js';
import { named } from '../../document/lookup.js';
import type { Doc, DocBuffer, DocShape } from '../../document/schema.js';
import { parseSize, parseType, showSize, showType } from '../../document/term-text.js';
import { edit } from '../../state/editor.js';
import { saveCsv } from '../../state/transfers.js';
import { Button } from '../buttons.js';
import { Check, TextField } from '../fields.js';
import { ImportButton } from '../import/import-button.js';
import { Definition } from './definition.js';

interface Props {
  buffer: DocBuffer;
  types: readonly string[];
}

export function BufferRow({ buffer, types }: Props) {
  const { name, type, shape, temp, data } = buffer;
  const own = (draft: Doc): DocBuffer => named(draft.buffers, name)!;
  const actions = (
    <>
      <Check
        label="temp"
        checked={temp}
        onChange={(isTemp) => edit((draft) => (own(draft).temp = isTemp || undefined))}
      />
      <Button
        label={`View ${name}`}
        icon={Eye}
        text=""
        disabled={temp}
        onClick={() => edit((draft) => showBuffer(draft, name, 'table'))}
      />
      <ImportButton target={buffer} />
      <Button
        label={`Clear the data of ${name}`}
        icon={Eraser}
        text=""
        disabled={!data}
        onClick={() => edit((draft) => Object.assign(own(draft), { data: undefined, headings: undefined }))}
      />
      <Button
        label={`Download ${name} as CSV`}
        icon={Download}
        text=""
        disabled={temp}
        onClick={() => void saveCsv(name)}
      />
    </>
  );
  return (
    <Definition about="buffer" name={name} actions={actions}>
      <TextField
        label="Type"
        value={showType(type)}
        suggestions={types}
        apply={(draft, text) => (own(draft).type = parseType(text))}
      />
      <TextField
        label="Shape"
        value={showSize(shape)}
        apply={(draft, text) => (own(draft).shape = parseSize(text) as DocShape)}
      />
    </Definition>
  );
}
