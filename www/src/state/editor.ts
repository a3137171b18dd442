// The open document, its history, and what is selected in it.

import { produce } from 'immer';
import { create } from 'zustand';
import { findNode, stageOf } from '../document/lookup.js';
import { blankDocument, type Doc, type Stage } from '../document/schema.js';
import { faultOf } from '../document/text.js';
import { messageOf } from '../engine/problems.js';
import { warn } from './notices.js';

type Tab = 'Code' | 'Data' | 'Compiler';

interface EditorState {
  readonly doc: Doc;
  /** Goes up each time a document is opened. */
  readonly opening: number;
  /** Whether the document may run, or take GPU memory. One from outside may not, until the user says so. */
  readonly trusted: boolean;
  readonly past: readonly Doc[];
  readonly future: readonly Doc[];
  readonly stage: Stage;
  readonly tab: Tab;
  readonly nodeId?: string;
  readonly kernelName?: string;
}

const MAX_UNDO = 200;
const GESTURE_MILLISECONDS = 1000;

const unselected = {
  past: [],
  future: [],
  stage: 'graph',
  nodeId: undefined,
  kernelName: undefined,
} as const;

export const useEditor = create<EditorState>(() => ({
  ...unselected,
  doc: blankDocument(),
  opening: 0,
  trusted: false,
  tab: 'Code',
}));

export const useDoc = (): Doc => useEditor((state) => state.doc);

let lastGesture: { name: string; at: number } | undefined;

export function replaceDocument(doc: Doc, trusted: boolean): void {
  lastGesture = undefined;
  useEditor.setState(({ opening }) => ({ ...unselected, doc, trusted, opening: opening + 1 }));
}

/**
 * Applies a change, or gives the reason why not: the document always stays one that can be opened again.
 * Changes in quick succession with the same `gesture` are undone together.
 */
export function tryEdit(change: (draft: Doc) => unknown, gesture?: string): string | undefined {
  const { doc: before, past } = useEditor.getState();
  let doc: Doc;
  try {
    doc = produce(before, (draft) => void change(draft));
  } catch (error) {
    return messageOf(error);
  }
  if (doc === before) return undefined;
  const fault = faultOf(doc, before);
  if (fault) return `Not changed: ${fault}.`;
  const at = performance.now();
  const continues = lastGesture && lastGesture.name === gesture && at - lastGesture.at < GESTURE_MILLISECONDS;
  lastGesture = gesture ? { name: gesture, at } : undefined;
  useEditor.setState({ doc, past: continues ? past : [...past.slice(1 - MAX_UNDO), before], future: [] });
  return undefined;
}

export function edit(change: (draft: Doc) => unknown, gesture?: string): void {
  const refusal = tryEdit(change, gesture);
  if (refusal) warn(refusal);
}

function travel(from: 'past' | 'future', to: 'past' | 'future'): void {
  lastGesture = undefined;
  useEditor.setState((state) => {
    const doc = state[from].at(-1);
    return doc ? { doc, [from]: state[from].slice(0, -1), [to]: [...state[to], state.doc] } : state;
  });
}

export const undo = (): void => travel('past', 'future');
export const redo = (): void => travel('future', 'past');

/** Also brings up the node's stage and kernel. */
export function selectNode(nodeId: string | undefined): void {
  useEditor.setState(({ doc, stage, kernelName }) => {
    const node = findNode(doc, nodeId);
    return { nodeId, stage: node ? stageOf(doc, node.id) : stage, kernelName: node?.kernel ?? kernelName };
  });
}
