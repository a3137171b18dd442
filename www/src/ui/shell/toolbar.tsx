import {
  BookOpen,
  Compass,
  FileCode,
  FilePlus,
  FolderOpen,
  Link,
  Moon,
  Pause,
  Play,
  Redo2,
  RotateCcw,
  Save,
  StepForward,
  Sun,
  Undo2,
} from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { toLink } from '../../files/link.js';
import logo from '../../logo.svg';
import { exportModule } from '../../program/module.js';
import { useEditor } from '../../state/editor.js';
import { redo, undo, useCanRedo, useCanUndo } from '../../state/history.js';
import { attempt } from '../../state/notices.js';
import { useRun } from '../../state/run-state.js';
import { pause, play, reset, runOnce } from '../../state/session.js';
import { chooseDark, useDark } from '../../state/theme.js';
import { startTour } from '../../state/tour.js';
import { openBlank, saveFile } from '../../state/workspace.js';
import { Button } from '../buttons.js';
import { OpenDialog } from './open-dialog.js';
import { ExportDialog, ShareDialog } from './send-dialogs.js';

function Transport() {
  const playing = useRun((state) => state.playing);
  const disabled = useRun((state) => state.unsupported !== undefined);
  const trusted = useEditor((state) => state.trusted);
  return (
    <div className="cluster transport">
      <Button
        label="Run"
        title="Run once (Ctrl+Enter)"
        icon={StepForward}
        className="primary"
        disabled={disabled}
        onClick={runOnce}
      />
      <Button
        label={playing ? 'Pause' : 'Play'}
        icon={playing ? Pause : Play}
        className="steady"
        disabled={disabled}
        onClick={playing ? pause : () => void play()}
      />
      <Button label="Reset" icon={RotateCcw} disabled={disabled || !trusted} onClick={reset} />
    </div>
  );
}

export function Toolbar() {
  const canUndo = useCanUndo();
  const canRedo = useCanRedo();
  const dark = useDark();
  const [dialog, setDialog] = useState<ReactNode>();
  const close = (): void => setDialog(undefined);
  const share = async (): Promise<void> =>
    setDialog(<ShareDialog link={await toLink(useEditor.getState().doc)} onClose={close} />);
  const exportCode = (): void => {
    const { doc } = useEditor.getState();
    setDialog(<ExportDialog title={doc.title} code={exportModule(doc)} onClose={close} />);
  };
  return (
    <>
      <header className="toolbar">
        <h1>
          <img src={logo} alt="" width={24} height={24} />
          kernelgraph <span>playground</span>
        </h1>
        <div className="cluster files">
          <Button
            label="Examples and saved work"
            text="Examples"
            icon={FolderOpen}
            onClick={() => setDialog(<OpenDialog onClose={close} />)}
          />
          <Button label="New" icon={FilePlus} onClick={() => void openBlank()} />
          <Button label="Save" icon={Save} onClick={() => void saveFile()} />
        </div>
        <div className="cluster help">
          <Button
            label="Start the tour"
            text="Tour"
            icon={Compass}
            className="quiet"
            onClick={() => void startTour()}
          />
          <a
            className="button quiet"
            href="manual/index.html"
            target="_blank"
            aria-label="Manual"
            title="Manual"
          >
            <BookOpen size={15} aria-hidden />
            <span>Manual</span>
          </a>
        </div>
        <Transport />
        <div className="cluster">
          <Button label="Undo" icon={Undo2} text="" disabled={!canUndo} onClick={undo} />
          <Button label="Redo" icon={Redo2} text="" disabled={!canRedo} onClick={redo} />
        </div>
        <div className="cluster files">
          <Button label="Share" icon={Link} onClick={() => void attempt('share the document', share)} />
          <Button
            label="Export"
            icon={FileCode}
            onClick={() => void attempt('export the module', exportCode)}
          />
          <Button
            label={dark ? 'Light theme' : 'Dark theme'}
            icon={dark ? Sun : Moon}
            text=""
            onClick={() => chooseDark(!dark)}
          />
        </div>
      </header>
      {dialog}
    </>
  );
}
