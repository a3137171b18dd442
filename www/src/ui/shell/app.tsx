import { useEffect, type ReactNode } from 'react';
import { useEditor } from '../../state/editor.js';
import { useNotice } from '../../state/notices.js';
import { useRun } from '../../state/run-state.js';
import { Tabs } from '../buttons.js';
import { CodePanel } from '../code/code-panel.js';
import { CompilerPanel } from '../compiler/compiler-panel.js';
import { DataPanel } from '../data/data-panel.js';
import { DebugSwitch } from '../debug/marks.js';
import { GraphPanel } from '../graph/graph-panel.js';
import { Inspector } from '../graph/inspector.js';
import { OutputPanel } from '../output/output-panel.js';
import { Notices, StatusBar } from './status.js';
import { Toolbar } from './toolbar.js';
import { Tour } from './tour.js';

const PANELS = { Code: CodePanel, Data: DataPanel, Compiler: CompilerPanel };

function Workbench() {
  const tab = useEditor((state) => state.tab);
  const Panel = PANELS[tab];
  return (
    <section className="panel workbench" aria-label="Workbench">
      <header>
        <Tabs
          label="Panels"
          tabs={['Code', 'Data', 'Compiler']}
          current={tab}
          onChoose={(tab) => useEditor.setState({ tab })}
        />
        <DebugSwitch />
      </header>
      <Panel />
    </section>
  );
}

/** Apart from the panels, so that they are not rendered again for each run. */
function Main({ children }: { children: ReactNode }) {
  const isRunning = useRun((state) => state.pending > 0);
  const isWorking = useNotice((state) => state.tasks.length > 0);
  const busy = isRunning || isWorking;
  return (
    <>
      {busy && <div className="progress" role="progressbar" aria-label="Working" />}
      <main aria-busy={busy}>{children}</main>
    </>
  );
}

export function App() {
  const opening = useEditor((state) => state.opening);
  const title = useEditor((state) => state.doc.title);
  useEffect(() => void (document.title = `${title} · kernelgraph playground`), [title]);
  return (
    <>
      <Toolbar />
      <Tour />
      <Main key={opening}>
        <div className="panels">
          <GraphPanel />
          <Workbench />
          <OutputPanel />
        </div>
        <Inspector />
      </Main>
      <Notices />
      <StatusBar />
    </>
  );
}
