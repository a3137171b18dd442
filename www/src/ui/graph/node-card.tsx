import { Handle, Position, type Node, type NodeProps } from '@xyflow/react';
import type { CSSProperties } from 'react';
import { COMMANDS } from '../../document/commands.js';
import { titleOf } from '../../document/lookup.js';
import { problemWith } from '../../engine/problems.js';
import { selectNode, useEditor } from '../../state/editor.js';
import { useRun } from '../../state/run-state.js';
import { CardMarks } from '../debug/marks.js';
import { dispatchColor } from '../palette.js';
import { phrasesOf } from './card-text.js';
import type { Box } from './layout.js';

export type CardNode = Node<{ box: Box }, 'card'>;

export function NodeCard({ data: { box } }: NodeProps<CardNode>) {
  const { node, lines, bodies } = box;
  const selected = useEditor((state) => state.nodeId === node.id);
  const problem = useRun((state) => problemWith(state.problems, 'node', node.id));
  const dispatches = useRun((state) => state.plan?.dispatchesOf.get(node.id)) ?? [];
  const numbers = dispatches.map((index) => index + 1);
  const style =
    dispatches.length > 0 ? ({ '--dispatch': dispatchColor(dispatches[0]) } as CSSProperties) : undefined;
  return (
    <div className={`card ${bodies.length > 0 ? 'holder' : ''} ${problem ? 'broken' : ''}`} style={style}>
      <Handle type="target" position={Position.Top} />
      <button
        type="button"
        aria-label={`Node ${titleOf(node)}`}
        aria-pressed={selected}
        title={problem ?? phrasesOf(node).join('\n')}
        onClick={() => selectNode(node.id)}
      >
        <strong>{titleOf(node)}</strong>
        {numbers.length > 0 && (
          <span className="badge" title={`In dispatch ${numbers.join(', ')}`}>
            {numbers[0]}
            {numbers.length > 1 && '+'}
          </span>
        )}
        {(problem ? [problem] : lines).map((line, position) => (
          <small key={position}>{line}</small>
        ))}
      </button>
      <CardMarks id={node.id} />
      {bodies.length > 1 &&
        bodies.map(({ x, width }, position) => (
          <span key={position} className="caption" style={{ left: x, width }}>
            {COMMANDS[node.type].bodies?.caption(position)}
          </span>
        ))}
      <Handle type="source" position={Position.Bottom} />
    </div>
  );
}
