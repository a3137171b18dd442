import { X } from 'lucide-react';
import { grouped } from '../../document/limits.js';
import { useAutosave } from '../../state/autosave.js';
import { dismiss, useNotice } from '../../state/notices.js';
import { useRun } from '../../state/run-state.js';
import { isRefused, useTyping } from '../../state/typing.js';
import { Button } from '../buttons.js';

function SaveStatus() {
  const status = useAutosave((state) => state.status);
  const hasRefusedText = useTyping(({ texts }) => texts.some(isRefused));
  const lack = status === 'Not saved' ? status : hasRefusedText && 'A field is not saved';
  return (
    <span role="status" aria-label="Autosave" className={lack ? 'unsaved' : ''}>
      {lack || status}
    </span>
  );
}

export function StatusBar() {
  const { activity, playing, runs, change, plan, adapter, problems, optimize } = useRun();
  const task = useNotice((state) => state.tasks.at(-1));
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
      {!optimize && <span>Optimize is off</span>}
      <SaveStatus />
      {adapter && (
        <span className="adapter">
          {adapter.vendor} {adapter.architecture}
          {adapter.software && ' (software)'}
        </span>
      )}
    </footer>
  );
}

/** They take room of their own, so that they cover nothing. */
export function Notices() {
  return useNotice((state) => state.notices).map(({ topic, text, isError }) => (
    <div key={topic} className={`notice ${isError ? 'bad' : ''}`} role={isError ? 'alert' : 'status'}>
      <p>{text}</p>
      <Button label="Dismiss" icon={X} text="" onClick={() => dismiss(topic)} />
    </div>
  ));
}
