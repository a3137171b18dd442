import { indentWithTab } from '@codemirror/commands';
import { setDiagnostics, type Diagnostic } from '@codemirror/lint';
import { EditorState, Transaction, type Text } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { basicSetup } from 'codemirror';
import { useEffect, useEffectEvent, useRef } from 'react';
import { lineOf } from '../../engine/problems.js';
import { kernelLanguage } from './language.js';

interface Props {
  label: string;
  source: string;
  /** Without it the editor is read-only. */
  onChange?: (source: string) => void;
  error?: string;
}

function diagnose(text: Text, message: string): Diagnostic {
  const { from, to, text: line } = text.line(Math.min(lineOf(message) || 1, text.lines));
  return { from: from + Math.max(0, line.search(/\S/)), to, message, severity: 'error' };
}

export function SourceEditor({ label, source, onChange, error }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const changed = useEffectEvent((text: string) => onChange?.(text));
  const readOnly = !onChange;

  useEffect(() => {
    const view = new EditorView({
      parent: parent.current!,
      extensions: [
        basicSetup,
        kernelLanguage,
        keymap.of([indentWithTab]),
        EditorView.lineWrapping,
        EditorState.readOnly.of(readOnly),
        EditorView.contentAttributes.of({ 'aria-label': label }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          const isOurs = transactions.some((transaction) => transaction.annotation(Transaction.remote));
          if (docChanged && !isOurs) changed(state.doc.toString());
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [label, readOnly]);

  useEffect(() => {
    const view = editor.current!;
    if (view.state.doc.toString() === source) return;
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert: source },
      annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)],
    });
  }, [source, label]);

  useEffect(() => {
    const view = editor.current!;
    view.dispatch(setDiagnostics(view.state, error ? [diagnose(view.state.doc, error)] : []));
  }, [error, label]);

  return <div ref={parent} className="editor" />;
}
