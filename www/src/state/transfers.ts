// Data into and out of buffers.

import { addBuffer } from '../document/definition-edits.js';
import { named } from '../document/lookup.js';
import { NAME, type DocBuffer } from '../document/schema.js';
import { importBuffer } from '../files/buffer-import.js';
import { download } from '../files/bytes.js';
import { toCsv } from '../files/csv-export.js';
import type { DecimalMark } from '../files/csv-numbers.js';
import { tryEdit } from './editor.js';
import { attempt, tell } from './notices.js';
import { readBuffer } from './session.js';

/** With no `target`, makes a buffer named after the file. */
export const importFile = (file: File, mark: DecimalMark | undefined, target?: DocBuffer): Promise<void> =>
  attempt(`import ${file.name}`, async () => {
    const { buffer, view, summary } = await importBuffer(file, mark, target);
    const stem = file.name
      .replace(/\.[^.]*$/, '')
      .replace(/\P{XIDC}+/gu, '_')
      .slice(0, 32);
    const refusal = tryEdit((doc) => {
      if (target) Object.assign(named(doc.buffers, target.name)!, buffer);
      else addBuffer(doc, NAME.test(stem) ? stem : 'data', buffer, view);
    });
    if (refusal) throw new Error(refusal);
    tell(`Imported ${summary}.`);
  });

export const saveCsv = (name: string): Promise<void> =>
  attempt(`save ${name} as CSV`, async () => download(`${name}.csv`, toCsv(await readBuffer(name))));

export const savePng = (name: string, canvas: HTMLCanvasElement | null | undefined): Promise<void> =>
  attempt(`save ${name} as PNG`, async () => {
    const blob = canvas && (await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve)));
    if (!blob) throw new Error('There is no picture yet: run the graph first.');
    download(`${name}.png`, blob);
  });
