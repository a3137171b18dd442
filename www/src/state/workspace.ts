// Where the open document comes from, and saving it as a file.

import { blankDocument, type Doc } from '../document/schema.js';
import { parseDocument, serializeDocument } from '../document/text.js';
import { download, fileStem, readText } from '../files/bytes.js';
import { listDrafts, type Draft } from '../files/drafts.js';
import { EXAMPLES, FIRST_EXAMPLE } from '../files/examples.js';
import { fromLink } from '../files/link.js';
import { autosave, autosaveInto, hasUnsavedWork } from './autosave.js';
import { replaceDocument, useEditor } from './editor.js';
import { attempt, dismiss } from './notices.js';
import { play, runOnce } from './session.js';

const setFragment = (fragment: string): void =>
  history.replaceState(null, '', location.pathname + location.search + fragment);

function open(
  doc: Doc,
  { trusted = false, fragment = '', draft = undefined as Draft | undefined } = {},
): void {
  autosaveInto(draft);
  setFragment(fragment);
  replaceDocument(doc, trusted);
}

export function openBlank(): void {
  open(blankDocument(), { trusted: true });
  useEditor.setState({ tab: 'Data' });
}

export function openExample(name: string, fragment = `#example=${name}`): void {
  const doc = EXAMPLES.get(name);
  if (!doc) throw new Error(`There is no example called '${name}'.`);
  open(doc, { trusted: true, fragment });
  if (doc.animated && !matchMedia('(prefers-reduced-motion: reduce)').matches) void play();
  else runOnce();
}

export const openDraft = (draft: Draft): Promise<void> =>
  attempt(`restore "${draft.title}"`, async () =>
    open(parseDocument(await new Response(draft.text).text()), { draft }),
  );

export const openFile = (file: File): Promise<void> =>
  attempt(`open ${file.name}`, async () => {
    open(parseDocument(await readText(file)));
    dismiss();
  });

export const saveFile = (): Promise<void> =>
  attempt('save the document', () => {
    const { doc } = useEditor.getState();
    download(`${fileStem(doc.title)}.json`, serializeDocument(doc));
  });

const openFragment = (): Promise<void> =>
  attempt('open the link', async () => {
    const fragment = location.hash;
    const fields = new URLSearchParams(fragment.slice(1));
    const [example, payload] = [fields.get('example'), fields.get('doc')];
    if (payload !== null) open(await fromLink(payload), { fragment });
    else if (example !== null) openExample(example);
  });

/** Opens the first that works of the link, the latest autosave and the first example. */
export async function startWorkspace(): Promise<void> {
  useEditor.subscribe(({ doc, opening }, before) => {
    if (doc === before.doc || opening !== before.opening) return;
    // The address no longer stands for this document, and a reload should find the autosave.
    if (location.hash) setFragment('');
    autosave(doc);
  });
  addEventListener('hashchange', () => void openFragment());
  addEventListener('beforeunload', (event) => {
    if (hasUnsavedWork()) event.preventDefault();
  });

  const isOpen = (): boolean => useEditor.getState().opening > 0;
  await openFragment();
  if (isOpen()) return;
  await attempt('look for autosaved work', async () => {
    const [latest] = await listDrafts();
    if (latest) await openDraft(latest);
  });
  if (!isOpen()) openExample(FIRST_EXAMPLE, '');
}
