// The inspector's form for what a node does: its kernel, arguments and sizes.

import type { Parameter } from 'kernelgraph';
import { bindArgument, bindKernel } from '../../document/binding.js';
import { OPERATORS, runsSource, slotsOf, type Slot } from '../../document/commands.js';
import { findNode, valueNames } from '../../document/lookup.js';
import { calleesOf, isArgument, parametersOf, type Callee } from '../../document/outlines.js';
import type { Doc, DocNode, Term } from '../../document/schema.js';
import { parseSize, parseTerm, showSize, showTerm } from '../../document/term-text.js';
import { edit, selectNode, useDoc } from '../../state/editor.js';
import { useRun } from '../../state/run-state.js';
import { Check, SelectField, TextField } from '../fields.js';

const SIZES = { kernel: ['range', 'groupSize'], shader: ['groups'] } as const;

const FORMS = `A name or a value, or:
x[4:8], x[0:count]: a slice
x[1:3, 0:2]: a region
x.view(u32), x.view(vec2f, 8, 8): another type or shape
t.level(1), t.layer(2): part of a texture
accumulate(x): a target that keeps its old value`;

/** About what one column of the form can show. */
const FIELD_CHARACTERS = 15;

function put(holder: object, key: string, term: Term | undefined): void {
  if (term === undefined) Reflect.deleteProperty(holder, key);
  else Reflect.set(holder, key, term);
}

const slotsFor = (parameters: readonly Parameter[]): Map<string, Slot> =>
  new Map(parameters.map(({ name, type }) => [name, { hint: type }]));

const showCallee = ({ kernel = '', entry }: Callee): string => (entry ? `${kernel}.${entry}` : kernel);

function SourceField({ node, type }: { node: DocNode; type: 'kernel' | 'shader' }) {
  const outlines = useRun((state) => state.outlines);
  const callees = new Map(calleesOf(useDoc(), outlines, type).map((callee) => [showCallee(callee), callee]));
  return (
    <SelectField
      label="Source"
      value={showCallee(node)}
      options={[...callees.keys()]}
      onChoose={(name) => {
        edit((draft) => bindKernel(draft, outlines, findNode(draft, node.id)!, callees.get(name)!));
        selectNode(node.id);
      }}
    />
  );
}

export function NodeFields({ node }: { node: DocNode }) {
  const doc = useDoc();
  const outlines = useRun((state) => state.outlines);
  const { id, type } = node;
  const own = (draft: Doc): DocNode => findNode(draft, id)!;
  const parameters = parametersOf(outlines, node) ?? [];
  const shapes = [...doc.buffers, ...(doc.textures ?? [])].map(({ name }) => `shape(${name})`);

  // A binding that the source no longer has is listed too, so that it can be cleared.
  const fieldsOf = (table: 'args' | 'local' | 'constants', slots: ReadonlyMap<string, Slot>) => {
    const bound = new Map<string, Term>(Object.entries(node[table] ?? {}));
    return [...new Set([...slots.keys(), ...bound.keys()])].map((name) => {
      const { form, hint } = slots.get(name) ?? {};
      const key = `${table} ${name}`;
      const bind = (draft: Doc, term: Term | undefined): void =>
        table === 'args'
          ? bindArgument(draft, outlines, own(draft), name, term)
          : put((own(draft)[table] ??= {}), name, term);
      if (form === 'flag') {
        const tick = (isOn: boolean): void => edit((draft) => bind(draft, isOn || undefined));
        return <Check key={key} label={name} checked={Boolean(bound.get(name))} onChange={tick} />;
      }
      const isList = table === 'local' || form === 'list';
      const text = (isList ? showSize : showTerm)(bound.get(name));
      return (
        <TextField
          key={key}
          className={(text || hint || '').length > FIELD_CHARACTERS ? 'double' : ''}
          label={table === 'local' ? `local ${name}` : name}
          value={text}
          placeholder={hint}
          title={table === 'args' && !isList ? FORMS : undefined}
          suggestions={table === 'args' && !isList ? valueNames(doc) : undefined}
          apply={(draft, text) => bind(draft, (isList ? parseSize : parseTerm)(text))}
        />
      );
    });
  };
  return (
    <div className="fields">
      <TextField
        label="Label"
        value={node.label ?? ''}
        placeholder="optional"
        apply={(draft, text) => put(own(draft), 'label', text || undefined)}
      />
      {runsSource(type) && <SourceField node={node} type={type} />}
      {node.operator && (
        <SelectField
          label="Operator"
          value={node.operator}
          options={OPERATORS}
          onChoose={(operator) => edit((draft) => (own(draft).operator = operator))}
        />
      )}
      {fieldsOf('args', runsSource(type) ? slotsFor(parameters.filter(isArgument)) : slotsOf(type))}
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
      {fieldsOf('local', slotsFor(parameters.filter(({ kind }) => kind === 'local')))}
      {fieldsOf('constants', slotsFor(parameters.filter(({ kind }) => kind === 'constant')))}
    </div>
  );
}
