// A CSV or an image, as the definition of a buffer.

import { grouped, LIMITS } from '../document/limits.js';
import { product } from '../document/lookup.js';
import type { DocBuffer, DocView } from '../document/schema.js';
import { checkSize } from '../document/text.js';
import { readText, toBase64 } from './bytes.js';
import type { NumberTable } from './csv-import.js';
import type { DecimalMark } from './csv-numbers.js';

export interface Imported {
  readonly buffer: Pick<DocBuffer, 'type' | 'shape' | 'data'>;
  readonly view: DocView['kind'];
  readonly summary: string;
}

async function importImage(file: File): Promise<Imported> {
  checkSize(file.size);
  const bitmap = await createImageBitmap(file);
  const { width, height } = bitmap;
  if (width * height > LIMITS.dataValues) {
    throw new Error(`At ${width} × ${height} it passes the limit of ${grouped(LIMITS.dataValues)} pixels.`);
  }
  const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true })!;
  context.drawImage(bitmap, 0, 0);
  const rgba = await toBase64(new Blob([context.getImageData(0, 0, width, height).data]));
  const buffer = { type: 'u32', shape: [width, height], data: { rgba } };
  return { buffer, view: 'image', summary: `${width} × ${height} pixels` };
}

function parseInWorker(...request: [text: string, mark: DecimalMark | undefined]): Promise<NumberTable> {
  const worker = new Worker(new URL('csv-worker.ts', import.meta.url), { type: 'module' });
  worker.postMessage(request);
  return new Promise<NumberTable>((resolve, reject) => {
    worker.onmessage = ({ data }: MessageEvent<NumberTable | Error>) =>
      data instanceof Error ? reject(data) : resolve(data);
    worker.onerror = () => reject(new Error('The reader of CSV files did not load.'));
  }).finally(() => worker.terminate());
}

/** f32, unless that would round whole numbers that an integer type holds. */
function typeFor(values: readonly number[]): string {
  if (values.every((value) => Math.fround(value) === value)) return 'f32';
  if (values.every((value) => (value | 0) === value)) return 'i32';
  if (values.every((value) => value >>> 0 === value)) return 'u32';
  return values.every(Number.isSafeInteger) ? 'i64' : 'f32';
}

function tableBuffer({ columns, values }: NumberTable, target: DocBuffer | undefined): Imported['buffer'] {
  const type = target?.type ?? typeFor(values);
  if (typeof type !== 'string') throw new Error('A CSV cannot fill a buffer of structs.');
  const rows = values.length / columns;
  const lanes = Number(/^vec(\d)/.exec(type)?.[1] ?? 1);
  if (lanes > 1 && lanes !== columns)
    throw new Error(`A ${type} buffer needs ${lanes} columns, not ${columns}.`);
  const ownShape = columns === lanes ? [rows] : [columns, rows];
  const fits = Array.isArray(target?.shape) && product(target.shape) === product(ownShape);
  return { type, shape: fits ? target.shape : ownShape, data: values };
}

/** A CSV keeps the type of the buffer that it goes into, and its shape too if it has as many elements. */
export async function importBuffer(file: File, mark?: DecimalMark, target?: DocBuffer): Promise<Imported> {
  if (file.type.startsWith('image/')) return importImage(file);
  const table = await parseInWorker(await readText(file), mark);
  const { columns, values, skipped } = table;
  const without = skipped.length > 0 ? `, without ${new Intl.ListFormat('en').format(skipped)}` : '';
  const summary = `${grouped(values.length / columns)} × ${columns} numbers${without}`;
  return { buffer: tableBuffer(table, target), view: 'table', summary };
}
