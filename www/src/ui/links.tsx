// Ways from a report or a reason to what it speaks of.

import { findNode, titleOf } from '../document/lookup.js';
import type { SourceLine } from '../engine/places.js';
import { selectNode, showLine, useEditor } from '../state/editor.js';

export function NodeLink({ id }: { id: string }) {
  const node = useEditor(({ doc }) => findNode(doc, id));
  if (!node) return null;
  const title = titleOf(node);
  return (
    <button type="button" className="node-link" aria-label={`Select ${title}`} onClick={() => selectNode(id)}>
      {title}
    </button>
  );
}

export function LineLink({ at, code }: { at: SourceLine; code?: string }) {
  const label = `Go to line ${at.line} of ${at.source}`;
  return (
    <button type="button" className="line-link" aria-label={label} title={label} onClick={() => showLine(at)}>
      line {at.line}
      {code && <code>{code}</code>}
    </button>
  );
}
