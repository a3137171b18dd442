import { ReactFlowProvider } from '@xyflow/react';
import { useEffect, useRef } from 'react';
import { useEditor } from '../../state/editor.js';
import { useRun } from '../../state/run-state.js';
import { Tabs } from '../buttons.js';
import { AddCommand } from './add-command.js';
import { GraphCanvas } from './graph-canvas.js';
import { isLarge } from './layout.js';

const STAGES = {
  graph: { caption: 'Each run', empty: 'Add a command. Those that share a buffer are ordered for you.' },
  setup: {
    caption: 'Setup',
    empty: 'Commands here run once, on fresh buffers: at the start, and at each reset.',
  },
};

export function GraphPanel() {
  const stage = useEditor((state) => state.stage);
  const body = useEditor((state) => state.doc[stage]);
  const isPlanned = useRun((state) => state.plan !== undefined);
  const unsupported = useRun((state) => state.unsupported);
  const nodeId = useEditor((state) => state.nodeId);
  const panel = useRef<HTMLElement>(null);
  // On a narrow screen, the node's form takes the room where the node may have been.
  useEffect(() => void (nodeId && panel.current?.scrollIntoView({ block: 'nearest' })), [nodeId]);
  return (
    <section ref={panel} className="panel graph" aria-label="Graph">
      <header>
        <Tabs
          label="Stage"
          tabs={['graph', 'setup']}
          current={stage}
          caption={(tab) => STAGES[tab].caption}
          onChoose={(tab) => useEditor.setState({ stage: tab, nodeId: undefined })}
        />
        <AddCommand label="Add command" place={stage} />
      </header>
      {body.length === 0 ? (
        <p className="placeholder">{STAGES[stage].empty}</p>
      ) : (
        <ReactFlowProvider key={stage}>
          <GraphCanvas body={body} />
        </ReactFlowProvider>
      )}
      <footer className="legend">
        <span className="stated">stated edge</span>
        <span className="automatic">{unsupported ? 'automatic edges need WebGPU' : 'automatic edge'}</span>
        {isPlanned && <span className="outlined">dispatch</span>}
        {isLarge(body) && <p>Select a node to see its long automatic edges.</p>}
      </footer>
    </section>
  );
}
