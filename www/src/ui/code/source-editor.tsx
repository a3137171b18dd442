import { indentWithTab } from '@codemirror/commands';
import { setDiagnostics, type Diagnostic } from '@codemirror/lint';
import { EditorState, Transaction, type Extension, type Text, type TransactionSpec } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { basicSetup } from 'codemirror';
import { useEffect, useEffectEvent, useLayoutEffect, useReducer, useRef } from 'react';
import { lineOf } from '../../engine/problems.js';
import { kernelLanguage } from './language.js';
import { lineNotes, setLineNotes, type LineNote } from './line-notes.js';

interface Props {
  label: string;
  source: string;
  /** Without it the editor is read-only. Keys that type or delete on from one another have the same `stroke`. */
  onChange?: (source: string, stroke: number) => void;
  error?: string;
  notes?: readonly LineNote[];
  /** The editor selects this line and takes the focus, and then calls `onLineShown`. */
  lineToShow?: number;
  onLineShown?: () => void;
}

function diagnose(text: Text, message: string): Diagnostic {
  const { from, to, text: line } = text.line(Math.min(lineOf(message) || 1, text.lines));
  return { from: from + Math.max(0, line.search(/\S/)), to, message, severity: 'error' };
}

/** Changes only what differs, and puts the cursor there. */
function rewriting(text: string, wanted: string): TransactionSpec {
  const shorter = Math.min(text.length, wanted.length);
  let from = 0;
  while (from < shorter && text[from] === wanted[from]) from++;
  let tail = 0;
  while (tail < shorter - from && text.at(-1 - tail) === wanted.at(-1 - tail)) tail++;
  return {
    changes: { from, to: text.length - tail, insert: wanted.slice(from, wanted.length - tail) },
    selection: { anchor: wanted.length - tail },
    annotations: Transaction.remote.of(true),
  };
}

const STROKE_EVENTS = ['input.type', 'delete.backward', 'delete.forward'];

function reportChanges(report: NonNullable<Props['onChange']>): Extension {
  let stroke = 0;
  let lastEvent: string | undefined;
  return EditorView.updateListener.of(({ transactions }) => {
    for (const transaction of transactions) {
      if (!transaction.docChanged && !transaction.selection) continue;
      const event = STROKE_EVENTS.find((name) => transaction.isUserEvent(name));
      if (!event || event !== lastEvent) stroke++;
      lastEvent = event;
      if (transaction.docChanged && !transaction.annotation(Transaction.remote))
        report(transaction.newDoc.toString(), stroke);
    }
  });
}

/** The document's history is the only one. */
const withoutHistory = EditorState.transactionExtender.of(() => ({
  annotations: Transaction.addToHistory.of(false),
}));

export function SourceEditor({ label, source, onChange, error, notes, lineToShow, onLineShown }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  // A change that the document refuses leaves `source` as it was, and has to be taken back all the same.
  const [changes, countChange] = useReducer((count: number) => count + 1, 0);
  const changed = useEffectEvent((text: string, stroke: number) => {
    onChange?.(text, stroke);
    countChange();
  });
  const readOnly = !onChange;

  useLayoutEffect(() => {
    const view = new EditorView({
      doc: source,
      parent: parent.current!,
      extensions: [
        basicSetup,
        kernelLanguage,
        lineNotes,
        keymap.of([indentWithTab]),
        EditorView.lineWrapping,
        EditorState.readOnly.of(readOnly),
        EditorView.contentAttributes.of({ 'aria-label': label }),
        withoutHistory,
        reportChanges(changed),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [label, readOnly]);

  useLayoutEffect(() => {
    const view = editor.current!;
    const text = view.state.doc.toString();
    const wanted = view.state.toText(source).toString();
    if (text !== wanted) view.dispatch(rewriting(text, wanted), { scrollIntoView: true });
  }, [source, changes]);

  useEffect(() => {
    const view = editor.current!;
    view.dispatch(setDiagnostics(view.state, error ? [diagnose(view.state.doc, error)] : []));
  }, [error, label]);

  useEffect(() => editor.current!.dispatch({ effects: setLineNotes.of(notes ?? []) }), [notes, label]);

  useEffect(() => {
    if (lineToShow === undefined) return;
    const view = editor.current!;
    const { from, to } = view.state.doc.line(Math.min(lineToShow, view.state.doc.lines));
    view.dispatch({
      selection: { anchor: from, head: to },
      effects: EditorView.scrollIntoView(from, { y: 'center' }),
    });
    view.focus();
    onLineShown?.();
  }, [lineToShow]);

  return <div ref={parent} className="editor" />;
}
