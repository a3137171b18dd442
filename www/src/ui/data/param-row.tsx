import { CONTROL_KINDS, setControl, setSliderBound, setValue } from '../../document/definition-edits.js';
import { named } from '../../document/lookup.js';
import type { Doc, DocParam, Literal } from '../../document/schema.js';
import { parseTerm, showTerm } from '../../document/term-text.js';
import { edit } from '../../state/editor.js';
import { NumberField, SelectField, TextField } from '../fields.js';
import { Definition } from './definition.js';

export function ParamRow({ param: { name, value, control } }: { param: DocParam }) {
  const own = (draft: Doc): DocParam => named(draft.params, name)!;
  return (
    <Definition about="param" name={name}>
      <TextField
        label="Value"
        value={showTerm(value)}
        apply={(draft, text) => setValue(own(draft), parseTerm(text) as Literal)}
      />
      <SelectField
        label="Control"
        value={control?.kind ?? 'none'}
        options={CONTROL_KINDS}
        onChoose={(kind) => edit((draft) => setControl(own(draft), kind))}
      />
      {control?.kind === 'slider' &&
        (['min', 'max', 'step'] as const).map((bound) => (
          <NumberField
            key={bound}
            label={bound}
            value={control[bound]}
            apply={(draft, to) => setSliderBound(own(draft), bound, to)}
          />
        ))}
    </Definition>
  );
}
