import { Plus, Trash2 } from 'lucide-react';
import { addKernel, renameKernel } from '../../document/definition-edits.js';
import { allNodes, named } from '../../document/lookup.js';
import type { Doc, DocKernel } from '../../document/schema.js';
import { problemWith } from '../../engine/problems.js';
import { edit, useDoc, useEditor } from '../../state/editor.js';
import { useRun } from '../../state/run-state.js';
import { Button, Tabs } from '../buttons.js';
import { Fault, TextField } from '../fields.js';
import { useRowKeys } from '../use-row-keys.js';
import { SourceEditor } from './source-editor.js';

const show = (kernelName: string): void => useEditor.setState({ kernelName });

function KernelEditor({ kernel: { name, source, entry }, uses }: { kernel: DocKernel; uses: number }) {
  const error = useRun((state) => problemWith(state.problems, 'kernel', name));
  const own = (draft: Doc): DocKernel => named(draft.kernels, name)!;
  return (
    <>
      <SourceEditor
        label={`Source of ${name}`}
        source={source}
        error={error}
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
        <TextField
          label="Entry"
          className="inline"
          value={entry ?? ''}
          placeholder="the only one"
          apply={(draft, text) => (own(draft).entry = text.trim() || undefined)}
        />
        <Button
          label={`Delete ${name}`}
          title={uses > 0 ? 'Delete the nodes that use it first' : undefined}
          icon={Trash2}
          text=""
          disabled={uses > 0}
          onClick={() =>
            edit((draft) => (draft.kernels = draft.kernels.filter((kernel) => kernel.name !== name)))
          }
        />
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
          {(['kernel', 'shader'] as const).map((type) => (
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
          uses={allNodes(doc).filter((node) => node.kernel === kernel.name).length}
        />
      ) : (
        <p className="placeholder">This document has no kernels. Built-in commands need none.</p>
      )}
    </div>
  );
}
