// The edits that depend on what the sources declare, which only the runtime can tell.

import { produce } from 'immer';
import { runsSource, type CommandType } from '../document/commands.js';
import { addKernel } from '../document/definition-edits.js';
import { addNode, freshId, type Place } from '../document/node-edits.js';
import { calleesOf, type Outlines } from '../document/outlines.js';
import type { Doc } from '../document/schema.js';
import type { Machine } from '../engine/machine.js';
import { edit, selectNode, useEditor } from './editor.js';
import { enqueue } from './queue.js';
import { useRun } from './run-state.js';

const knownOutlines = (): Outlines => useRun.getState().outlines;

export async function learnOutlines({ builder }: Machine, doc: Doc): Promise<void> {
  useRun.setState({ outlines: await builder.sources.outline(doc, knownOutlines()) });
}

/** The document with the source that a new node would bring, if it would bring one. */
function withSourceFor(doc: Doc, type: 'kernel' | 'shader'): Doc {
  const hasOne = calleesOf(doc, knownOutlines(), type).length > 0;
  return hasOne ? doc : produce(doc, (draft) => void addKernel(draft, type));
}

/** A node's arguments are bound as it is added, so it waits for any source that has yet to compile. */
export async function addCommand(place: Place, type: CommandType): Promise<void> {
  const { doc, opening } = useEditor.getState();
  if (runsSource(type)) {
    const coming = withSourceFor(doc, type);
    const isKnown = coming.kernels.every(({ name, source }) => knownOutlines().get(name)?.source === source);
    if (!isKnown) await enqueue((machine) => learnOutlines(machine, coming), { needsTrust: false });
  }
  if (useEditor.getState().opening !== opening) return;
  const id = freshId(useEditor.getState().doc, type);
  edit((draft) => addNode(draft, knownOutlines(), place, id, type));
  selectNode(id);
}
