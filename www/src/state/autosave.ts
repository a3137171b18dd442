// Keeps the open document in a draft, with the text that is being typed, and knows whether that has worked.

import { create } from 'zustand';
import type { Doc } from '../document/schema.js';
import { messageOf } from '../engine/problems.js';
import { deleteDraft, saveDraft, watchOtherTabs, type Draft, type DraftNews } from '../files/drafts.js';
import { useEditor } from './editor.js';
import { dismiss, warn } from './notices.js';
import { isRefused, useTyping, withTypedText } from './typing.js';

interface AutosaveState {
  /** An example, a link or a new document has none until it is edited. */
  readonly status?: 'Saving…' | 'Autosaved' | 'Saved as a file' | 'Not saved';
  readonly draft?: Draft;
}

export const useAutosave = create<AutosaveState>(() => ({}));

/** The version that `status` speaks of. */
let latest = useEditor.getState().doc;
let saves = 0;
let saving = Promise.resolve();

/** For a document that is about to be opened, from `draft` or from elsewhere. */
export function autosaveInto(doc: Doc, draft: Draft | undefined): void {
  latest = doc;
  dismiss('autosave');
  useAutosave.setState({ draft, status: draft && 'Autosaved' });
}

export function autosave(doc: Doc, editedAt = Date.now()): void {
  const ours = ++saves;
  latest = doc;
  useAutosave.setState({ status: 'Saving…' });
  saving = saving.then(async () => {
    // Edits made during one save are taken together by the next.
    if (ours !== saves) return;
    let status: AutosaveState['status'] = 'Autosaved';
    try {
      useAutosave.setState({ draft: await saveDraft(doc, editedAt, useAutosave.getState().draft) });
      dismiss('autosave');
    } catch (error) {
      status = 'Not saved';
      warn(`Could not autosave, so save your work as a file. ${messageOf(error)}`, 'autosave');
    }
    if (ours === saves) useAutosave.setState({ status });
  });
}

/** Waits for the saves under way. */
export async function isSafelyKept(): Promise<boolean> {
  while (useAutosave.getState().status === 'Saving…') await saving;
  return useAutosave.getState().status !== 'Not saved';
}

export function noteSavedAsFile(doc: Doc): void {
  if (doc !== latest || useAutosave.getState().status !== 'Not saved') return;
  dismiss('autosave');
  useAutosave.setState({ status: 'Saved as a file' });
}

function heed({ id, event }: DraftNews): void {
  const { draft, status } = useAutosave.getState();
  // A save under way finds out by itself.
  if (id !== draft?.id || status !== 'Autosaved') return;
  if (event === 'deleted') useAutosave.setState({ draft: undefined, status: 'Not saved' });
  // Another tab has taken the draft over, so this version gets one of its own.
  else autosave(latest, draft.savedAt);
}

export async function discardDraft(id: string): Promise<void> {
  await deleteDraft(id);
  heed({ id, event: 'deleted' });
}

export function startAutosave(): void {
  const saveChanges = (): void => {
    const doc = withTypedText(useEditor.getState().doc);
    if (doc !== latest) autosave(doc);
  };
  useEditor.subscribe(saveChanges);
  useTyping.subscribe(saveChanges);
  watchOtherTabs(heed);
  addEventListener('beforeunload', (event) => {
    const { status } = useAutosave.getState();
    if (status === 'Saving…' || status === 'Not saved' || useTyping.getState().texts.some(isRefused))
      event.preventDefault();
  });
}
