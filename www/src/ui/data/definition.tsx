// What the rows of buffers, textures, samplers and params have in common.

import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { removeValue, renameValue } from '../../document/definition-edits.js';
import { problemWith } from '../../engine/problems.js';
import { edit } from '../../state/editor.js';
import { useRun } from '../../state/run-state.js';
import { Button } from '../buttons.js';
import { Fault, TextField } from '../fields.js';

interface Props {
  about: 'buffer' | 'texture' | 'sampler' | 'param';
  name: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function Definition({ about, name, actions, children }: Props) {
  const problem = useRun((state) => problemWith(state.problems, about, name));
  return (
    <div className="definition" role="group" aria-label={`${about} ${name}`}>
      <div className="row">
        <TextField label="Name" value={name} apply={(draft, to) => renameValue(draft, name, to.trim())} />
        {children}
        <div className="cluster">
          {actions}
          <Button
            label={`Delete ${name}`}
            icon={Trash2}
            text=""
            onClick={() => edit((draft) => removeValue(draft, name))}
          />
        </div>
      </div>
      <Fault>{problem}</Fault>
    </div>
  );
}
