// How imported data becomes buffers of a document.

import { produce } from 'immer';
import { addBuffer } from './definition-edits.js';
import { LIMITS } from './limits.js';
import { extentsOf, freshName, named, product, valueNames } from './lookup.js';
import type { Doc, DocBuffer, DocShape, DocView } from './schema.js';
import { readsAsName } from './term-text.js';
import { serializeDocument } from './text.js';

export interface Arrival {
  readonly name: string;
  readonly contents: Pick<DocBuffer, 'type' | 'shape' | 'data' | 'headings'>;
  readonly view: DocView['kind'];
}

const STEM_CHARACTERS = 28;

function stemOf(title: string): string {
  const words = title
    .normalize()
    .split(/[\P{XIDC}_]+/u)
    .filter(Boolean);
  const stem = [...words.join('_')].slice(0, STEM_CHARACTERS).join('') || 'data';
  return readsAsName(stem) ? stem : `_${stem}`;
}

/** Names that are close to the titles, and that differ from each other and from the document's. */
export function namesFor(doc: Doc, titles: readonly string[]): string[] {
  const taken = valueNames(doc);
  return titles.map((title) => {
    const stem = stemOf(title);
    // A second _2023 must not become _20232.
    const name = freshName(taken.includes(stem) && /\d$/.test(stem) ? `${stem}_` : stem, taken);
    taken.push(name);
    return name;
  });
}

/** A buffer keeps its shape if the numbers fill it, and their rows stay whole. */
export function shapeAfterImport(doc: Doc, { shape }: DocBuffer, arriving: number[]): DocShape {
  let extents: number[];
  try {
    extents = extentsOf(doc, shape);
  } catch {
    return arriving;
  }
  const keepsRows = extents.length === 1 || arriving.length === 1 || extents[0] === arriving[0];
  return keepsRows && product(extents) === product(arriving) ? shape : arriving;
}

function fillBuffer(doc: Doc, { name, contents }: Arrival): void {
  const buffer = named(doc.buffers, name);
  if (!buffer) throw new Error(`There is no longer a buffer '${name}'.`);
  Object.assign(buffer, { headings: undefined }, contents);
}

/** With new buffers, or if `replaces` with new contents in those of the same names. It can still be saved. */
export function withArrivals(doc: Doc, arrivals: readonly Arrival[], replaces: boolean): Doc {
  const after = produce(doc, (draft) => {
    for (const arrival of arrivals) {
      if (replaces) fillBuffer(draft, arrival);
      else addBuffer(draft, arrival.name, arrival.contents, arrival.view);
    }
  });
  try {
    serializeDocument(after);
  } catch (cause) {
    const limit = `${LIMITS.fileBytes / 2 ** 20} MiB`;
    throw new Error(
      `The document would pass ${limit}, and could not be saved. Import less, or clear another buffer's data.`,
      { cause },
    );
  }
  return after;
}
