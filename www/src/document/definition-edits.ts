// Changes to a document's kernels, buffers and params. Each works in place, on a draft.

import { LIMITS } from './limits.js';
import { allNodes, freshName, named, valueNames } from './lookup.js';
import type { Doc, DocBuffer, DocKernel, DocParam, DocView, Term } from './schema.js';

const STARTERS = {
  kernel: (name: string) => `@kernel fn ${name}(@index i: u32, x: array<f32>) {
  x[i] += sin(f32(i) / 8.0);
}
`,
  shader: (name: string) => `@group(0) @binding(0) var<storage, read_write> x: array<f32>;

@compute @workgroup_size(64)
fn ${name}(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < arrayLength(&x)) { x[id.x] += 1.0; }
}
`,
};

/** Gives its name. */
export function addKernel(doc: Doc, type: DocKernel['type']): string {
  const name = freshName(
    type === 'kernel' ? 'wave' : 'bump',
    doc.kernels.map((kernel) => kernel.name),
  );
  doc.kernels.push({ name, type, source: STARTERS[type](name) });
  return name;
}

export function showBuffer(doc: Doc, buffer: string, kind: DocView['kind']): void {
  if (doc.views.length < LIMITS.views) doc.views.push({ buffer, kind });
}

export function addBuffer(
  doc: Doc,
  stem: string,
  buffer: Omit<DocBuffer, 'name'>,
  kind: DocView['kind'],
): void {
  const name = freshName(stem, valueNames(doc));
  doc.buffers.push({ name, ...buffer });
  showBuffer(doc, name, kind);
}

/** Each kind of control, with a value that suits it. */
export const CONTROLS = {
  none: { control: undefined },
  slider: { value: 1, control: { kind: 'slider', min: 0, max: 10, step: 0.1 } },
  pointer: { value: [-1, -1, 0, 0], control: { kind: 'pointer' } },
} satisfies Record<string, Partial<DocParam>>;

export function addParam(doc: Doc): void {
  doc.params.push({ name: freshName('a', valueNames(doc)), ...CONTROLS.slider });
}

export function removeValue(doc: Doc, name: string): void {
  doc.buffers = doc.buffers.filter((buffer) => buffer.name !== name);
  doc.params = doc.params.filter((param) => param.name !== name);
  doc.views = doc.views.filter((view) => view.buffer !== name);
}

/** Renames a buffer or param, and every use of it. */
export function renameValue(doc: Doc, from: string, to: string): void {
  const rename = (holder: object, keys = Object.keys(holder)): void => {
    const terms = holder as Record<string, Term | undefined>;
    for (const key of keys) {
      const term = terms[key];
      if (term === from) terms[key] = to;
      else if (typeof term === 'object') rename(term, ['buffer', 'end', 'accumulate', 'shapeOf']);
    }
  };
  for (const definition of [...doc.buffers, ...doc.params]) rename(definition, ['name', 'shape']);
  for (const view of doc.views) rename(view, ['buffer']);
  for (const node of allNodes(doc)) {
    rename(node, ['range', 'groupSize', 'groups']);
    rename(node.args ?? {});
    rename(node.local ?? {});
  }
}

export function renameKernel(doc: Doc, from: string, to: string): void {
  named(doc.kernels, from)!.name = to;
  for (const user of [...allNodes(doc), ...doc.buffers.map(({ type }) => type)]) {
    if (typeof user === 'object' && user.kernel === from) user.kernel = to;
  }
}
