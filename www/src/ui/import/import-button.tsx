import { Upload } from 'lucide-react';
import { useState } from 'react';
import { createPortal } from 'react-dom';
import type { DocBuffer } from '../../document/schema.js';
import { FileButton } from '../buttons.js';
import { Dialog } from '../dialog.js';
import { CsvImport } from './csv-import.js';
import { ImageImport } from './image-import.js';

/** With no `target`, the file becomes new buffers. */
export function ImportButton({ target }: { target?: DocBuffer }) {
  const [chosen, choose] = useState<{ file: File; target?: DocBuffer }>();
  const close = (): void => choose(undefined);
  // The preview was made for the buffer as it was, and Undo can change that.
  if (chosen && chosen.target !== target) close();
  const Import = chosen?.file.type.startsWith('image/') ? ImageImport : CsvImport;
  return (
    <>
      <FileButton
        label={target ? `Import into ${target.name}` : 'Import a CSV or image'}
        text={target ? '' : 'Import'}
        icon={Upload}
        disabled={target?.temp}
        accept=".csv,.tsv,.txt,image/*"
        onFile={(file) => choose({ file, target })}
      />
      {chosen &&
        createPortal(
          <Dialog title={`Import ${chosen.file.name}${target ? ` into ${target.name}` : ''}`} onClose={close}>
            <Import file={chosen.file} target={target} />
          </Dialog>,
          document.body,
        )}
    </>
  );
}
