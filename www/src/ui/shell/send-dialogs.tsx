import { Check, Copy, Download } from 'lucide-react';
import { useState } from 'react';
import { download, fileStem } from '../../files/bytes.js';
import { Button } from '../buttons.js';
import { Dialog } from '../dialog.js';

/** A module with an image in it runs to megabytes. */
const PREVIEW_CHARACTERS = 30_000;

function CopyButton({ text }: { text: string }) {
  const [label, setLabel] = useState('Copy');
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setLabel('Copied');
    } catch {
      setLabel('The browser refused; select the text and copy it');
    }
  };
  return <Button label={label} icon={label === 'Copied' ? Check : Copy} onClick={() => void copy()} />;
}

export function ShareDialog({ link, onClose }: { link: string; onClose: () => void }) {
  return (
    <Dialog title="Share a link" onClose={onClose}>
      <p className="muted">
        The link holds the whole document. Nothing is uploaded, and nothing runs until its reader presses Run.
      </p>
      <div className="cluster">
        <input
          className="grow"
          aria-label="Link"
          readOnly
          value={link}
          onFocus={({ target }) => target.select()}
        />
        <CopyButton text={link} />
      </div>
    </Dialog>
  );
}

export function ExportDialog({ title, code, onClose }: { title: string; code: string; onClose: () => void }) {
  return (
    <Dialog title="Export a TypeScript module" onClose={onClose}>
      <div className="cluster">
        <p className="muted grow">
          It needs only the npm package, and makes the same calls as the playground.
        </p>
        <CopyButton text={code} />
        <Button
          label="Download"
          icon={Download}
          className="primary"
          onClick={() => download(`${fileStem(title)}.ts`, code)}
        />
      </div>
      <pre className="listing" tabIndex={0}>
        {code.length > PREVIEW_CHARACTERS ? `${code.slice(0, PREVIEW_CHARACTERS)}…` : code}
      </pre>
    </Dialog>
  );
}
