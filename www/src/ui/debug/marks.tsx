// Debug mode where the user works: on a source's lines, on a node's card, and in its form.

import { ArrowDownToDot, Bug } from 'lucide-react';
import { useMemo } from 'react';
import type { Finding } from '../../engine/journal.js';
import { useDebug } from '../../state/debug-state.js';
import { runUpTo, setDebug } from '../../state/debugging.js';
import { useRun } from '../../state/run-state.js';
import { Button } from '../buttons.js';
import type { LineNote } from '../code/line-notes.js';
import { Check } from '../fields.js';
import { FindingList } from './findings.js';
import { describeFinding } from './wording.js';

/** A kernel may serve hundreds of nodes, which all go wrong alike. */
const NOTES_PER_LINE = 3;

function notesOn(source: string, findings: readonly Finding[]): LineNote[] {
  const own = findings.filter(({ cases }) => cases[0].at?.source === source);
  return [...Map.groupBy(own, ({ cases }) => cases[0].at!.line)].flatMap(([line, found]) =>
    [...new Set(found.map(describeFinding))].slice(0, NOTES_PER_LINE).map((text) => ({ line, text })),
  );
}

export function useLineNotes(source: string): readonly LineNote[] {
  const findings = useDebug((state) => state.findings);
  return useMemo(() => notesOn(source, findings), [source, findings]);
}

const useFindingsOf = (id: string): Finding[] =>
  useDebug((state) => state.findings).filter(({ cases }) => cases[0].nodeId === id);

export function CardMarks({ id }: { id: string }) {
  const findings = useFindingsOf(id);
  const isStop = useDebug(({ stop }) => stop?.id === id);
  return (
    <>
      {findings.length > 0 && (
        <span className="report-mark" title={findings.map(describeFinding).join('\n')}>
          <Bug size={11} aria-label="Reports" />
          {findings.length}
        </span>
      )}
      {isStop && <span className="stop-mark">stop</span>}
    </>
  );
}

export function NodeFindings({ id }: { id: string }) {
  const findings = useFindingsOf(id);
  return findings.length > 0 && <FindingList findings={findings} />;
}

export function RunToHere({ id }: { id: string }) {
  const disabled = useRun((state) => state.unsupported !== undefined);
  return (
    <Button
      label="Run to here"
      title="Run up to this node in debug mode, and stop after it"
      icon={ArrowDownToDot}
      className="quiet"
      disabled={disabled}
      onClick={() => runUpTo(id)}
    />
  );
}

export function DebugSwitch() {
  const isOn = useDebug((state) => state.isOn);
  const canRun = useRun((state) => state.unsupported === undefined);
  return canRun && <Check label="Debug" role="switch" checked={isOn} onChange={setDebug} />;
}
