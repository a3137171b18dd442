import { Plus } from 'lucide-react';
import { addSampler, addTexture } from '../../document/definition-edits.js';
import { named } from '../../document/lookup.js';
import type { Doc, DocSampler, DocShape, DocTexture } from '../../document/schema.js';
import { parseSize, showSize } from '../../document/term-text.js';
import { ADDRESS_MODES, DIMENSIONS, FILTERS, TEXTURE_FORMATS } from '../../document/textures.js';
import { edit, useDoc } from '../../state/editor.js';
import { Button } from '../buttons.js';
import { NumberField, SelectField, TextField } from '../fields.js';
import { useRowKeys } from '../use-row-keys.js';
import { Definition } from './definition.js';

function TextureRow({ texture: { name, format, shape, dimension, levels } }: { texture: DocTexture }) {
  const own = (draft: Doc): DocTexture => named(draft.textures, name)!;
  return (
    <Definition about="texture" name={name}>
      <SelectField
        label="Format"
        value={format}
        options={TEXTURE_FORMATS}
        onChoose={(chosen) => edit((draft) => (own(draft).format = chosen))}
      />
      <TextField
        label="Shape"
        value={showSize(shape)}
        apply={(draft, text) => (own(draft).shape = parseSize(text) as DocShape)}
      />
      <SelectField
        label="Dimension"
        value={dimension ?? '2d'}
        options={DIMENSIONS}
        onChoose={(chosen) => edit((draft) => (own(draft).dimension = chosen))}
      />
      <NumberField
        label="Levels"
        value={levels}
        placeholder="1"
        apply={(draft, count) => (own(draft).levels = count)}
      />
    </Definition>
  );
}

function SamplerRow({ sampler: { name, filter, address } }: { sampler: DocSampler }) {
  const change = (fields: Partial<DocSampler>): void =>
    edit((draft) => Object.assign(named(draft.samplers, name)!, fields));
  return (
    <Definition about="sampler" name={name}>
      <SelectField
        label="Filter"
        value={filter}
        options={FILTERS}
        onChoose={(filter) => change({ filter })}
      />
      <SelectField
        label="Address"
        value={address}
        options={ADDRESS_MODES}
        onChoose={(address) => change({ address })}
      />
    </Definition>
  );
}

export function TextureList() {
  const { textures = [], samplers = [] } = useDoc();
  const textureKeys = useRowKeys(textures.map(({ name }) => name));
  const samplerKeys = useRowKeys(samplers.map(({ name }) => name));
  return (
    <>
      <div className="heading">
        <h3>Textures</h3>
        <Button label="Add sampler" icon={Plus} onClick={() => edit(addSampler)} />
        <Button label="Add texture" icon={Plus} onClick={() => edit(addTexture)} />
      </div>
      <div className="definitions textures">
        {textures.map((texture, position) => (
          <TextureRow key={textureKeys[position]} texture={texture} />
        ))}
        {samplers.map((sampler, position) => (
          <SamplerRow key={`sampler ${samplerKeys[position]}`} sampler={sampler} />
        ))}
        <p className="muted">
          Kernels sample and store textures. To fill or view one, copy from or to a buffer.
        </p>
      </div>
    </>
  );
}
