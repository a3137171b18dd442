import type { Doc } from '../document/schema.js';
import { parseDocument } from '../document/text.js';

const texts = import.meta.glob<string>('../../examples/*.json', {
  eager: true,
  query: '?raw',
  import: 'default',
});

/** By file name. */
export const EXAMPLES: ReadonlyMap<string, Doc> = new Map(
  Object.entries(texts).map(([path, text]) => [path.replace(/^.*\/|\.json$/g, ''), parseDocument(text)]),
);

export const FIRST_EXAMPLE = 'fluid';
