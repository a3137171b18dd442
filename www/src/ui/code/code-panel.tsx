import { Plus, Trash2 } from 'lucide-react';
import { addKernel, renameKernel } from '../../document/definition-edits.js';
import { allNodes, named } from '../../document/lookup.js';
import { SOURCE_TYPES, type Doc, type DocKernel } from '../../document/schema.js';
import { problemWith } from '../../engine/problems.js';
import { edit, useDoc, useEditor } from '../../state/editor.js';
import { useRun } from '../../state/run-state.js';
import { Button, Tabs } from '../buttons.js';
import { useLineNotes } from '../debug/marks.js';
import { Fault, TextField } from '../fields.js';
import { useRowKeys } from '../use-row-keys.js';
import { ImportChecks } from './import-checks.js';
import { SourceEditor } from './source-editor.js';

const show = (kernelName: string): void => useEditor.setState({ kernelName });

/** What has to be done before a source can be deleted. */
function obstacleTo(doc: Doc, name: string): string | undefined {
  if (allNodes(doc).some((node) => node.kernel === name)) return 'Delete the nodes that use it first';
  const importer = doc.kernels.find(({ imports }) => imports?.includes(name));
  return importer && `Take it out of the imports of ${importer.name} first`;
}

function KernelEditor({ kernel, obstacle }: { kernel: DocKernel; obstacle: string | undefined }) {
  const { name, type, source, entry } = kernel;
  const error = useRun((state) => problemWith(state.problems, 'kernel', name));
  const notes = useLineNotes(name);
  const lineToShow = useEditor((state) => state.lineToShow);
  const own = (draft: Doc): DocKernel => named(draft.kernels, name)!;
  return (
    <>
      <SourceEditor
        label={`Source of ${name}`}
        source={source}
        error={error}
        notes={notes}
        lineToShow={lineToShow}
        onLineShown={() => useEditor.setState({ lineToShow: undefined })}
        onChange={(text, stroke) => edit((draft) => (own(draft).source = text), `source ${name} ${stroke}`)}
      />
      <Fault>{error}</Fault>
      <div className="kernel-details">
        <TextField
          label="Kernel name"
          className="inline"
          value={name}
          apply={(draft, to) => renameKernel(draft, name, to.trim())}
        />
        {type !== 'module' && (
          <TextField
            label="Entry"
            className="inline"
            value={entry ?? ''}
            placeholder="the only one"
            apply={(draft, text) => (own(draft).entry = text.trim() || undefined)}
          />
        )}
        <Button
          label={`Delete ${name}`}
          title={obstacle}
          icon={Trash2}
          text=""
          disabled={obstacle !== undefined}
          onClick={() =>
            edit((draft) => (draft.kernels = draft.kernels.filter((other) => other.name !== name)))
          }
        />
        <ImportChecks kernel={kernel} />
      </div>
    </>
  );
}

export function CodePanel() {
  const doc = useDoc();
  const problems = useRun((state) => state.problems);
  const kernel =
    named(
      doc.kernels,
      useEditor((state) => state.kernelName),
    ) ?? doc.kernels.at(0);
  const names = doc.kernels.map(({ name }) => name);
  const keys = useRowKeys(names);
  return (
    <div className="code">
      <div className="kernel-list">
        <Tabs
          label="Kernels"
          className="chips"
          tabs={names}
          current={kernel?.name}
          caption={(name) => (problemWith(problems, 'kernel', name) ? `${name} ⚠` : name)}
          onChoose={show}
        />
        <div className="cluster">
          {SOURCE_TYPES.map((type) => (
            <Button
              key={type}
              label={`New ${type}`}
              text={type}
              icon={Plus}
              className="quiet"
              onClick={() => edit((draft) => addKernel(draft, type))}
            />
          ))}
        </div>
      </div>
      {kernel ? (
        <KernelEditor
          key={keys[names.indexOf(kernel.name)]}
          kernel={kernel}
          obstacle={obstacleTo(doc, kernel.name)}
        />
      ) : (
        <p className="placeholder">This document has no kernels. Built-in commands need none.</p>
      )}
    </div>
  );
}
