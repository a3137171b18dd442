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

const otherTabs = new BroadcastChannel('kernelgraph-playground-drafts');

export interface DraftNews {
  readonly id: string;
  readonly event: 'saved' | 'deleted';
}

const announce = (news: DraftNews): void => otherTabs.postMessage(news);

export function watchOtherTabs(listener: (news: DraftNews) => void): void {
  otherTabs.onmessage = ({ data }: MessageEvent<DraftNews>) => listener(data);
}

export const findDraft = (id: string): Promise<Draft | undefined> => get<Draft>(id, store);

/** Newest first. */
export const listDrafts = async (): Promise<Draft[]> =>
  (await values<Draft>(store)).sort((one, other) => other.savedAt - one.savedAt);

export async function deleteDraft(id: string): Promise<void> {
  await del(id, store);
  announce({ id, event: 'deleted' });
}

/** Replaces `previous`, unless another tab has written to it since: then both are kept. */
export async function saveDraft(doc: Doc, savedAt: number, previous: Draft | undefined): Promise<Draft> {
  const stored = previous && (await findDraft(previous.id));
  const isOurs = stored && stored.savedAt === previous.savedAt;
  const id = isOurs ? stored.id : crypto.getRandomValues(new Uint32Array(2)).join('-');
  const draft = { id, title: doc.title, savedAt, text: serializeDocument(doc) };
  await set(id, draft, store);
  announce({ id, event: 'saved' });
  return draft;
}
