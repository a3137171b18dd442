// The open document, its history, and what is selected in it.

import { produce } from 'immer';
import { create } from 'zustand';
import { findNode, stageOf } from '../document/lookup.js';
import { blankDocument, type Doc, type Stage } from '../document/schema.js';
import { faultOf } from '../document/text.js';
import type { SourceLine } from '../engine/places.js';
import { messageOf } from '../engine/problems.js';
import { dismiss, warn } from './notices.js';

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
  /** A line that the kernel's editor is yet to go to. */
  readonly lineToShow?: number;
}

/** Works in place, on a draft. It may throw a refusal. */
export type Change = (draft: Doc) => unknown;

const RESOURCE_LISTS = ['buffers', 'textures', 'samplers'] as const;
const MAX_UNDO = 1000;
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

/** The changed document, or the reason why not: it always stays one that can be opened again. */
export function outcomeOf(before: Doc, change: Change): Doc | string {
  try {
    const doc = produce(before, (draft) => void change(draft));
    const fault = doc !== before && faultOf(doc, before);
    return fault ? `Not changed: ${fault}.` : doc;
  } catch (error) {
    return messageOf(error);
  }
}

const changedKernel = (doc: Doc, before: Doc): string | undefined =>
  doc.kernels.find((kernel) => !before.kernels.includes(kernel))?.name;

/** Applies a change, or gives its refusal. Changes in quick succession with one `gesture` are undone together. */
export function tryEdit(change: Change, gesture?: string): string | undefined {
  const { doc: before, past, kernelName } = useEditor.getState();
  const doc = outcomeOf(before, change);
  if (typeof doc === 'string') return doc;
  if (doc === before) return undefined;
  const at = performance.now();
  const continues = lastGesture && lastGesture.name === gesture && at - lastGesture.at < GESTURE_MILLISECONDS;
  lastGesture = gesture ? { name: gesture, at } : undefined;
  dismiss('action');
  useEditor.setState({
    doc,
    past: continues ? past : [...past.slice(1 - MAX_UNDO), before],
    future: [],
    kernelName: changedKernel(doc, before) ?? kernelName,
  });
  return undefined;
}

export function edit(change: Change, gesture?: string): void {
  const refusal = tryEdit(change, gesture);
  if (refusal) warn(refusal);
}

/** What to bring up, so that a step through the history does not go unseen. */
function sightOfChange(doc: Doc, before: Doc): Partial<EditorState> {
  const kernelName = changedKernel(doc, before);
  if (kernelName) return { tab: 'Code', kernelName };
  if (RESOURCE_LISTS.some((list) => doc[list] !== before[list])) return { tab: 'Data' };
  const stages = (['graph', 'setup'] as const).filter((stage) => doc[stage] !== before[stage]);
  if (stages.length !== 1 || stages[0] === useEditor.getState().stage) return {};
  return { stage: stages[0], nodeId: undefined };
}

export function travel(from: 'past' | 'future', to: 'past' | 'future'): void {
  const state = useEditor.getState();
  const doc = state[from].at(-1);
  if (!doc) return;
  lastGesture = undefined;
  dismiss('action');
  useEditor.setState({
    ...sightOfChange(doc, state.doc),
    doc,
    [from]: state[from].slice(0, -1),
    [to]: [...state[to], state.doc],
  });
}

/** Also brings up the node's stage and kernel. */
export function selectNode(nodeId: string | undefined): void {
  useEditor.setState(({ doc, stage, kernelName }) => {
    const node = findNode(doc, nodeId);
    return { nodeId, stage: node ? stageOf(doc, node.id) : stage, kernelName: node?.kernel ?? kernelName };
  });
}

export const showLine = ({ source, line }: SourceLine): void =>
  useEditor.setState({ tab: 'Code', kernelName: source, lineToShow: line });
