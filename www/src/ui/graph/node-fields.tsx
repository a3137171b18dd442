// The inspector's form for what a node does: its kernel, arguments and sizes.

import { bindArgument, bindKernel } from '../../document/binding.js';
import { OPERATORS, runsSource, slotsOf } from '../../document/commands.js';
import { findNode, named, valueNames } from '../../document/lookup.js';
import type { Doc, DocNode, Term } from '../../document/schema.js';
import { signatureOf } from '../../document/signature.js';
import { parseSize, parseTerm, showSize, showTerm } from '../../document/term-text.js';
import { edit, selectNode, useDoc } from '../../state/editor.js';
import { SelectField, TextField } from '../fields.js';

const SIZES = { kernel: ['range', 'groupSize'], shader: ['groups'] } as const;

function put(holder: object, key: string, term: Term | undefined): void {
  if (term === undefined) Reflect.deleteProperty(holder, key);
  else Reflect.set(holder, key, term);
}

export function NodeFields({ node }: { node: DocNode }) {
  const doc = useDoc();
  const { id, type } = node;
  const own = (draft: Doc): DocNode => findNode(draft, id)!;
  const signature = signatureOf(named(doc.kernels, node.kernel));
  const shapes = doc.buffers.map(({ name }) => `shape(${name})`);

  // A binding that the source no longer has is listed too, so that it can be cleared.
  const fieldsOf = (table: 'args' | 'local' | 'constants', wanted: readonly string[]) => {
    const bound = new Map<string, Term>(Object.entries(node[table] ?? {}));
    const [parse, show] = table === 'local' ? [parseSize, showSize] : [parseTerm, showTerm];
    return [...new Set([...wanted, ...bound.keys()])].map((name) => (
      <TextField
        key={`${table} ${name}`}
        label={table === 'local' ? `local ${name}` : name}
        value={show(bound.get(name))}
        placeholder={signature.args.get(name) ?? slotsOf(type).get(name)?.hint}
        suggestions={table === 'args' ? valueNames(doc) : undefined}
        apply={(draft, text) =>
          table === 'args'
            ? bindArgument(draft, own(draft), name, parse(text))
            : put((own(draft)[table] ??= {}), name, parse(text))
        }
      />
    ));
  };
  return (
    <div className="fields">
      <TextField
        label="Label"
        value={node.label ?? ''}
        placeholder="optional"
        apply={(draft, text) => put(own(draft), 'label', text || undefined)}
      />
      {runsSource(type) && (
        <SelectField
          label="Source"
          value={node.kernel ?? ''}
          options={doc.kernels.filter((kernel) => kernel.type === type).map(({ name }) => name)}
          onChoose={(name) => {
            edit((draft) => bindKernel(draft, own(draft), name));
            selectNode(id);
          }}
        />
      )}
      {node.operator && (
        <SelectField
          label="Operator"
          value={node.operator}
          options={OPERATORS}
          onChoose={(operator) => edit((draft) => (own(draft).operator = operator))}
        />
      )}
      {fieldsOf('args', [...slotsOf(type).keys(), ...signature.args.keys()])}
      {runsSource(type) &&
        SIZES[type].map((size) => (
          <TextField
            key={size}
            label={size}
            value={showSize(node[size])}
            placeholder={size === 'groupSize' ? 'automatic' : ''}
            suggestions={size === 'range' ? shapes : undefined}
            apply={(draft, text) => put(own(draft), size, parseSize(text))}
          />
        ))}
      {fieldsOf('local', signature.locals)}
      {fieldsOf('constants', signature.constants)}
    </div>
  );
}
