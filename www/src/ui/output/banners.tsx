import { findNode, titleOf } from '../../document/lookup.js';
import type { Problem } from '../../engine/problems.js';
import { selectNode, useDoc, useEditor } from '../../state/editor.js';
import { useRun } from '../../state/run-state.js';

const LISTED_PROBLEMS = 3;

function NoWebGpu({ reason }: { reason: string }) {
  return (
    <div className="banner" role="alert">
      <h3>Running needs WebGPU</h3>
      <p>{reason} You can still read, edit, share and export.</p>
      <ul>
        <li>Use a current Chrome, Edge, Firefox or Safari, over HTTPS or on localhost.</li>
        <li>Turn on hardware acceleration in the browser’s settings.</li>
        <li>
          On Linux, turn on <code>chrome://flags/#enable-unsafe-webgpu</code> in Chrome, or{' '}
          <code>dom.webgpu.enabled</code> in Firefox.
        </li>
      </ul>
    </div>
  );
}

function reveal({ about, name }: Problem): void {
  if (about === 'node') selectNode(name);
  else useEditor.setState(about === 'kernel' ? { tab: 'Code', kernelName: name } : { tab: 'Data' });
}

function Problems({ problems }: { problems: readonly Problem[] }) {
  const doc = useDoc();
  const hasGoodVersion = useRun((state) => state.plan !== undefined);
  // A broken kernel or buffer breaks its nodes too, which is not news.
  const causes = problems.filter(({ about }) => about !== 'node');
  const listed = (causes.length > 0 ? causes : problems).slice(0, LISTED_PROBLEMS);
  return (
    <div className="banner bad" role="status" aria-label="Problems">
      <h3>{hasGoodVersion ? 'Showing the last good version' : 'This cannot run yet'}</h3>
      {listed.map((problem, position) => {
        const { about, name, message } = problem;
        const node = about === 'node' && findNode(doc, name);
        const title = node ? titleOf(node) : name;
        const [summary] = message.split('\n');
        return (
          <p key={position}>
            {name && (
              <button type="button" className="link" onClick={() => reveal(problem)}>
                {title}:
              </button>
            )}{' '}
            {summary.startsWith(`${title}: `) ? summary.slice(title.length + 2) : summary}
          </p>
        );
      })}
    </div>
  );
}

export function Banner() {
  const trusted = useEditor((state) => state.trusted);
  const unsupported = useRun((state) => state.unsupported);
  const problems = useRun((state) => state.problems);
  if (unsupported) return <NoWebGpu reason={unsupported} />;
  if (problems.length > 0) return <Problems problems={problems} />;
  if (trusted) return null;
  return (
    <div className="banner" role="status">
      <h3>Press Run to start</h3>
      <p>A link, a file or a restored autosave runs nothing on your GPU until you do.</p>
    </div>
  );
}
