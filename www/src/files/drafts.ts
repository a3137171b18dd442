// Autosave. Each piece of work has a draft of its own, so opening one document never overwrites another.

import { createStore, del, get, set, values } from 'idb-keyval';
import type { Doc } from '../document/schema.js';
import { serializeDocument } from '../document/text.js';

export interface Draft {
  readonly id: string;
  readonly title: string;
  readonly savedAt: number;
  readonly text: string | Blob;
}

const store = createStore('kernelgraph-playground', 'drafts');

/** Newest first. */
export const listDrafts = async (): Promise<Draft[]> =>
  (await values<Draft>(store)).sort((one, other) => other.savedAt - one.savedAt);

export const deleteDraft = (id: string): Promise<void> => del(id, store);

/** Replaces `previous`, unless another tab has written to it since: then both are kept. */
export async function saveDraft(doc: Doc, previous: Draft | undefined): Promise<Draft> {
  const stored = previous && (await get<Draft>(previous.id, store));
  const isOurs = stored && stored.savedAt === previous.savedAt;
  const id = isOurs ? stored.id : crypto.getRandomValues(new Uint32Array(2)).join('-');
  const draft = { id, title: doc.title, savedAt: Date.now(), text: serializeDocument(doc) };
  await set(id, draft, store);
  return draft;
}
