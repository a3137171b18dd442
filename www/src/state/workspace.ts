// Where the open document comes from, and saving it as a file.

import { blankDocument, type Doc } from '../document/schema.js';
import { parseDocument, serializeDocument } from '../document/text.js';
import { download, fileStem, readText } from '../files/bytes.js';
import { findDraft, listDrafts, type Draft } from '../files/drafts.js';
import { sized } from '../files/example-sizes.js';
import { EXAMPLES, FIRST_EXAMPLE } from '../files/examples.js';
import { fromLink } from '../files/link.js';
import { originInAddress, restoreAddress, setAddress } from './address.js';
import {
  autosave,
  autosaveInto,
  isSafelyKept,
  noteSavedAsFile,
  startAutosave,
  useAutosave,
} from './autosave.js';
import { replaceDocument, useEditor } from './editor.js';
import { attempt, dismiss } from './notices.js';
import { isSoftware } from './queue.js';
import { play, runOnce } from './session.js';

interface Source {
  readonly trusted?: boolean;
  readonly fragment?: string;
  readonly draft?: Draft;
}

const isOpen = (): boolean => useEditor.getState().opening > 0;

async function mayClose(): Promise<boolean> {
  const { title } = useEditor.getState().doc;
  return (await isSafelyKept()) || confirm(`"${title}" is not saved. Discard it?`);
}

/** Gives false if the user chose to stay with unsaved work. */
export async function open(
  doc: Doc,
  { trusted = false, fragment = '', draft }: Source = {},
): Promise<boolean> {
  if (!(await mayClose())) return false;
  // The first document may stand in for one that failed to open, and that is still news.
  if (isOpen()) dismiss('action');
  dismiss('device');
  autosaveInto(doc, draft);
  setAddress({ origin: { fragment, draftId: draft?.id }, shownFragment: fragment });
  replaceDocument(doc, trusted);
  return true;
}

export const openBlank = (): Promise<void> =>
  attempt('start a new document', async () => {
    if (await open(blankDocument(), { trusted: true })) useEditor.setState({ tab: 'Data' });
  });

export const openExample = (name: string): Promise<void> =>
  attempt('open the example', async () => {
    const example = EXAMPLES.get(name);
    if (!example) throw new Error(`There is none called '${name}'.`);
    const doc = await sized(name, example, isSoftware);
    if (!(await open(doc, { trusted: true, fragment: `#example=${name}` }))) return;
    if (doc.animated && !matchMedia('(prefers-reduced-motion: reduce)').matches) void play();
    else runOnce();
  });

export const openDraft = ({ id, title }: Pick<Draft, 'id' | 'title'>): Promise<void> =>
  attempt(`restore "${title}"`, async () => {
    // It may be the open document's own, with a save under way.
    await isSafelyKept();
    const draft = await findDraft(id);
    if (!draft) throw new Error('It has been deleted.');
    await open(parseDocument(await new Response(draft.text).text()), { draft });
  });

/** A reload cannot read the file again, so it gets a draft at once. */
export const openFile = (file: File): Promise<void> =>
  attempt(`open ${file.name}`, async () => {
    const doc = parseDocument(await readText(file));
    if (await open(doc)) autosave(doc);
  });

export const saveFile = (): Promise<void> =>
  attempt('save the document', async () => {
    const { doc } = useEditor.getState();
    download(`${fileStem(doc.title)}.json`, serializeDocument(doc));
    if (!(await isSafelyKept())) noteSavedAsFile(doc);
  });

async function openFragment(fragment: string): Promise<void> {
  const fields = new URLSearchParams(fragment.slice(1));
  const payload = fields.get('doc');
  const example = fields.get('example');
  if (payload !== null)
    await attempt('open the link', async () => open(await fromLink(payload), { fragment }));
  else if (example !== null) await openExample(example);
}

const restoreDraft = (find: () => Promise<Draft | undefined>): Promise<void> =>
  attempt('look for autosaved work', async () => {
    const draft = await find();
    if (draft) await openDraft(draft);
  });

async function openAddress(): Promise<void> {
  const origin = originInAddress();
  if (!origin) return;
  const { draftId, fragment } = origin;
  if (draftId) await restoreDraft(() => findDraft(draftId));
  else await (fragment ? openFragment(fragment) : openBlank());
}

/** Opens the first that works of the link, the tab's own document, the latest autosave and the first example. */
export async function startWorkspace(): Promise<void> {
  startAutosave();
  useAutosave.subscribe(({ status, draft }, before) => {
    // The link no longer stands for this document.
    if (status === 'Saving…' && location.hash) setAddress({ shownFragment: '' });
    if (draft && draft.id !== before.draft?.id) setAddress({ origin: { draftId: draft.id } });
  });
  addEventListener('popstate', () => void openAddress().then(restoreAddress));

  await openAddress();
  if (!isOpen()) await restoreDraft(async () => (await listDrafts()).at(0));
  if (isOpen()) return;
  await openExample(FIRST_EXAMPLE);
  setAddress({ shownFragment: '' });
}
