import { Upload } from 'lucide-react';
import type { DocBuffer } from '../../document/schema.js';
import { importFile } from '../../state/transfers.js';
import { FileButton } from '../buttons.js';

/** With no `target`, the file becomes new buffers. */
export function ImportButton({ target }: { target?: DocBuffer }) {
  return (
    <FileButton
      label={target ? `Import into ${target.name}` : 'Import a CSV or image'}
      text={target ? '' : 'Import'}
      icon={Upload}
      disabled={target?.temp}
      accept=".csv,.tsv,.txt,image/*"
      onFile={(file) => importFile(file, undefined, target)}
    />
  );
}
