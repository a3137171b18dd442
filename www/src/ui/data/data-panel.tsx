import { Plus } from 'lucide-react';
import { addBuffer, addParam } from '../../document/definition-edits.js';
import { edit, useDoc } from '../../state/editor.js';
import { useRun } from '../../state/run-state.js';
import { Button } from '../buttons.js';
import { Check, TextField } from '../fields.js';
import { ImportButton } from '../import/import-button.js';
import { useRowKeys } from '../use-row-keys.js';
import { BufferRow } from './buffer-row.js';
import { ParamRow } from './param-row.js';
import { TextureList } from './texture-list.js';

const COMMON_TYPES = 'f32 i32 u32 u8 i8 u16 i16 u64 i64 f16 vec2f vec3f vec4f vec2u vec2i'.split(' ');

export function DataPanel() {
  const doc = useDoc();
  const outlines = useRun((state) => state.outlines);
  const structs = [...outlines].flatMap(([name, outline]) =>
    outline.structs.map((struct) => `${name}.${struct}`),
  );
  const bufferKeys = useRowKeys(doc.buffers.map(({ name }) => name));
  const paramKeys = useRowKeys(doc.params.map(({ name }) => name));
  return (
    <div className="stack scroll">
      <div className="heading">
        <h3>Buffers</h3>
        <ImportButton />
        <Button
          label="Add buffer"
          icon={Plus}
          onClick={() => edit((draft) => addBuffer(draft, 'x', { type: 'f32', shape: [64] }, 'plot'))}
        />
      </div>
      <div className="definitions buffers">
        {doc.buffers.map((buffer, position) => (
          <BufferRow key={bufferKeys[position]} buffer={buffer} types={[...COMMON_TYPES, ...structs]} />
        ))}
        {doc.buffers.length === 0 && (
          <p className="muted">Buffers hold the data on the GPU. A new one is all zeros.</p>
        )}
      </div>
      <div className="heading">
        <h3>Params</h3>
        <Button label="Add param" icon={Plus} onClick={() => edit(addParam)} />
      </div>
      <div className="definitions">
        {doc.params.map((param, position) => (
          <ParamRow key={paramKeys[position]} param={param} />
        ))}
        {doc.params.length === 0 && (
          <p className="muted">A param is a value that changes between runs, with no compile.</p>
        )}
      </div>
      <TextureList />
      <h3>Document</h3>
      <TextField
        label="Title"
        className="prose"
        value={doc.title}
        apply={(draft, text) => (draft.title = text)}
      />
      <TextField
        label="Description"
        className="prose"
        value={doc.description}
        apply={(draft, text) => (draft.description = text)}
      />
      <Check
        label="Animated: each run moves on from the last"
        checked={doc.animated}
        onChange={(animated) => edit((draft) => (draft.animated = animated))}
      />
      <Check
        label="Timed: the compiler’s speed-up shows above the views"
        checked={doc.timed}
        onChange={(timed) => edit((draft) => (draft.timed = timed || undefined))}
      />
    </div>
  );
}
