import type { Doc } from '../document/schema.js';

// A test checks these, so that the first result need not wait for that.
const documents = import.meta.glob<Doc>('../../examples/*.json', { eager: true, import: 'default' });

/** By file name. */
export const EXAMPLES: ReadonlyMap<string, Doc> = new Map(
  Object.entries(documents).map(([path, doc]) => [path.replace(/^.*\/|\.json$/g, ''), doc]),
);

export const FIRST_EXAMPLE = 'fluid';
