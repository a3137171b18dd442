// Data into and out of buffers.

import { withArrivals, type Arrival } from '../document/arrivals.js';
import { named } from '../document/lookup.js';
import { download } from '../files/bytes.js';
import { toCsv } from '../files/csv/export.js';
import { tryEdit, useEditor } from './editor.js';
import { attempt } from './notices.js';
import { readBuffer } from './session.js';

/** Throws if the document refuses them. */
export function importBuffers(arrivals: readonly Arrival[], replaces: boolean): void {
  const { buffers, views } = withArrivals(useEditor.getState().doc, arrivals, replaces);
  const refusal = tryEdit((draft) => Object.assign(draft, { buffers, views }));
  if (refusal) throw new Error(refusal);
}

export const saveCsv = (name: string): Promise<void> =>
  attempt(`save ${name} as CSV`, async () => {
    const headings = named(useEditor.getState().doc.buffers, name)?.headings;
    download(`${name}.csv`, await toCsv({ ...(await readBuffer(name)), headings }));
  });

export const savePng = (name: string, canvas: HTMLCanvasElement | null | undefined): Promise<void> =>
  attempt(`save ${name} as PNG`, async () => {
    const blob = canvas && (await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve)));
    if (!blob) throw new Error('There is no picture yet: run the graph first.');
    download(`${name}.png`, blob);
  });
