import { create } from 'zustand';
import type { Doc } from '../document/schema.js';
import { messageOf } from '../engine/problems.js';
import { saveDraft, type Draft } from '../files/drafts.js';
import { warn } from './notices.js';

export const useAutosave = create<{ status?: 'Saving…' | 'Autosaved' | 'Not saved' }>(() => ({}));

/** Where the open document is saved. It gets a draft at its first edit. */
let slot: { draft?: Draft; unsaved?: Doc } = {};
let saving = Promise.resolve();

/** For a document that has just been opened, from `draft` or from elsewhere. */
export function autosaveInto(draft: Draft | undefined): void {
  slot = { draft };
  useAutosave.setState({ status: draft && 'Autosaved' });
}

export function autosave(doc: Doc): void {
  const ours = slot;
  ours.unsaved = doc;
  useAutosave.setState({ status: 'Saving…' });
  // Edits made during one save are taken together by the next.
  saving = saving.then(async () => {
    const latest = ours.unsaved;
    if (!latest) return;
    ours.unsaved = undefined;
    try {
      ours.draft = await saveDraft(latest, ours.draft);
      if (ours === slot && !ours.unsaved) useAutosave.setState({ status: 'Autosaved' });
    } catch (error) {
      useAutosave.setState({ status: 'Not saved' });
      warn(`Could not autosave, so save your work as a file. ${messageOf(error)}`);
    }
  });
}

export function hasUnsavedWork(): boolean {
  const { status } = useAutosave.getState();
  return status !== undefined && status !== 'Autosaved';
}
