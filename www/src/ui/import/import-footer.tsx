import { useRef, useState, type ReactNode } from 'react';
import type { Arrival } from '../../document/arrivals.js';
import { namesUsedIn } from '../../document/lookup.js';
import type { DocBuffer } from '../../document/schema.js';
import { messageOf } from '../../engine/problems.js';
import { useEditor } from '../../state/editor.js';
import { tell } from '../../state/notices.js';
import { importBuffers } from '../../state/transfers.js';
import { Button } from '../buttons.js';
import { Fault } from '../fields.js';

export interface Import {
  readonly arrivals: readonly Arrival[];
  /** Reads on from "Imported". */
  readonly summary: string;
}

interface Props {
  target: DocBuffer | undefined;
  /** Missing while there is nothing to import. */
  prepare: (() => Promise<Import>) | undefined;
  children: ReactNode;
}

export function ImportFooter({ target, prepare, children }: Props) {
  const footer = useRef<HTMLElement>(null);
  const [isWorking, setWorking] = useState(false);
  const [refusal, setRefusal] = useState<string>();
  const isSetUp = useEditor(({ doc }) => target !== undefined && namesUsedIn(doc.setup).has(target.name));
  const close = (): void => footer.current?.closest('dialog')?.close();
  const finish = async (): Promise<void> => {
    const { opening } = useEditor.getState();
    setWorking(true);
    try {
      const { arrivals, summary } = await prepare!();
      const isStillWanted =
        footer.current?.closest('dialog')?.open && useEditor.getState().opening === opening;
      if (!isStillWanted) return;
      importBuffers(arrivals, target !== undefined);
      close();
      tell(`Imported ${summary}.`);
    } catch (error) {
      setRefusal(messageOf(error));
    } finally {
      setWorking(false);
    }
  };
  return (
    <footer ref={footer} className="import-footer" aria-busy={isWorking}>
      <Fault>{refusal}</Fault>
      <div role="status" aria-label="Result">
        {children}
        {isSetUp && <p className="muted">Setup uses {target!.name}, and may change what you import.</p>}
      </div>
      <Button label="Cancel" onClick={close} />
      <Button
        label="Import"
        text={isWorking ? 'Importing…' : 'Import'}
        className="primary"
        disabled={!prepare || isWorking}
        onClick={() => void finish()}
      />
    </footer>
  );
}
