import { Download, FolderOpen, Trash2 } from 'lucide-react';
import { useEffect, useState } from 'react';
import { download, fileStem } from '../../files/bytes.js';
import { listDrafts, type Draft } from '../../files/drafts.js';
import { EXAMPLES } from '../../files/examples.js';
import { discardDraft, useAutosave } from '../../state/autosave.js';
import { attempt } from '../../state/notices.js';
import { openDraft, openExample, openFile } from '../../state/workspace.js';
import { Button, FileButton } from '../buttons.js';
import { Choice, Dialog } from '../dialog.js';

const EXAMPLE_GROUPS = Map.groupBy(EXAMPLES, ([name]) =>
  name.startsWith('scenario-') ? 'Reference scenarios' : 'Examples',
);

export function OpenDialog({ onClose }: { onClose: () => void }) {
  const [drafts, setDrafts] = useState<Draft[]>([]);
  const list = async (): Promise<void> => setDrafts(await listDrafts());
  const own = useAutosave((state) => state.draft);
  useEffect(() => void attempt('list autosaved work', list), [own]);
  const closeAnd = (open: () => unknown): void => {
    onClose();
    open();
  };
  const remove = ({ id, title }: Draft): void => {
    if (confirm(`Delete "${title}" for good?`)) void attempt('delete it', () => discardDraft(id).then(list));
  };
  return (
    <Dialog title="Open" onClose={onClose}>
      <div className="heading">
        <h3>Your work</h3>
        <FileButton
          label="Open a file"
          icon={FolderOpen}
          accept=".json"
          onFile={(file) => closeAnd(() => openFile(file))}
        />
      </div>
      {drafts.length === 0 && (
        <p className="muted">Whatever you edit is saved in this browser, and listed here.</p>
      )}
      <div className="choices drafts">
        {drafts.map((draft) => (
          <div key={draft.id} className="cluster">
            <Choice
              title={`Restore ${draft.title}`}
              detail={`${new Date(draft.savedAt).toLocaleString()}${draft.id === own?.id ? ' · open now' : ''}`}
              onChoose={() => closeAnd(() => openDraft(draft))}
            />
            <Button
              label={`Download ${draft.title}`}
              icon={Download}
              text=""
              onClick={() => download(`${fileStem(draft.title)}.json`, draft.text)}
            />
            <Button label={`Delete ${draft.title}`} icon={Trash2} text="" onClick={() => remove(draft)} />
          </div>
        ))}
      </div>
      {[...EXAMPLE_GROUPS].map(([group, examples]) => (
        <section key={group}>
          <h3>{group}</h3>
          <div className="choices">
            {examples.map(([name, { title, description }]) => (
              <Choice
                key={name}
                title={title}
                detail={description}
                onChoose={() => closeAnd(() => openExample(name))}
              />
            ))}
          </div>
        </section>
      ))}
    </Dialog>
  );
}
