import { X } from 'lucide-react';
import { grouped } from '../../document/limits.js';
import { useAutosave } from '../../state/autosave.js';
import { dismiss, useNotice } from '../../state/notices.js';
import { useRun } from '../../state/run-state.js';
import { Button } from '../buttons.js';

export function StatusBar() {
  const { activity, playing, runs, change, plan, adapter, problems } = useRun();
  const task = useNotice((state) => state.task);
  const saved = useAutosave((state) => state.status);
  const resting = playing ? 'Playing' : plan ? 'Ready' : 'Not running';
  const work = activity ?? (task && `Working to ${task}`);
  return (
    <footer className="status">
      <span role="status" className={`state ${problems.length > 0 ? 'bad' : plan ? 'good' : ''}`}>
        {work ? `${work}…` : resting}
      </span>
      <span role="status" aria-label="Last change">
        {change}
      </span>
      <span role="timer" aria-label="Runs" className="grow">
        {plan && `${grouped(runs)} ${runs === 1 ? 'run' : 'runs'}`}
      </span>
      <span role="status" aria-label="Autosave">
        {saved}
      </span>
      {adapter && (
        <span className="adapter">
          {adapter.vendor} {adapter.architecture}
          {adapter.software && ' (software)'}
        </span>
      )}
    </footer>
  );
}

/** A notice stays until it is dismissed, since even a good import may have left something out. */
export function NoticeBar() {
  const notice = useNotice((state) => state.notice);
  if (!notice) return null;
  return (
    <div className={`notice ${notice.isError ? 'bad' : ''}`} role={notice.isError ? 'alert' : 'status'}>
      <p>{notice.text}</p>
      <Button label="Dismiss" icon={X} text="" onClick={dismiss} />
    </div>
  );
}
