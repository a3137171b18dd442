// The one history, of sources, fields and the graph alike.

import { travel, useEditor } from './editor.js';
import { useTyping } from './typing.js';

/** Text that a field still holds goes first, if it came after the last edit. */
export function undo(): void {
  const { doc } = useEditor.getState();
  const latest = useTyping.getState().texts.findLast(({ typedOver }) => typedOver === doc);
  if (latest) latest.drop();
  else travel('past', 'future');
}

export const redo = (): void => travel('future', 'past');

export function useCanUndo(): boolean {
  const hasPast = useEditor(({ past }) => past.length > 0);
  return useTyping(({ texts }) => texts.length > 0) || hasPast;
}

export const useCanRedo = (): boolean => useEditor(({ future }) => future.length > 0);
