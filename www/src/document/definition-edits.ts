// Changes to a document's sources, buffers, textures, samplers and params. Each works in place, on a draft.

import { LIMITS } from './limits.js';
import { allNodes, freshName, named, sourceUsers, valueNames, valuesOf } from './lookup.js';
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
  module: () => `// Kernels and shaders that import this module can use all that it declares.
fn squared(x: f32) -> f32 { return x * x; }
`,
};

const STEMS = { kernel: 'wave', shader: 'bump', module: 'common' };

/** Gives its name. */
export function addKernel(doc: Doc, type: DocKernel['type']): string {
  const name = freshName(
    STEMS[type],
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

export function addTexture(doc: Doc): void {
  const name = freshName('image', valueNames(doc));
  (doc.textures ??= []).push({ name, format: 'rgba8unorm', shape: [64, 64] });
}

export function addSampler(doc: Doc): void {
  const name = freshName('blend', valueNames(doc));
  (doc.samplers ??= []).push({ name, filter: 'linear', address: 'clamp-to-edge' });
}

type Slider = Extract<DocParam['control'], { kind: 'slider' }>;

/** From 0 to the next power of ten, in steps that meet the value. */
function sliderAround(value: number): Slider {
  const [digits, exponent] = (Math.abs(value) || 1).toExponential().split('e');
  const powerOfTen = (power: number): number => Number(`1e${Number(exponent) + power}`);
  const decimals = digits.split('.').at(1)?.length ?? 0;
  const max = powerOfTen(1);
  return { kind: 'slider', min: value < 0 ? -max : 0, max, step: powerOfTen(-Math.max(1, decimals)) };
}

export const CONTROL_KINDS = ['none', 'slider', 'pointer'] as const;

/** The param keeps its value, if the control can hold it. */
export function setControl(param: DocParam, kind: (typeof CONTROL_KINDS)[number]): void {
  if (kind === 'slider') {
    if (typeof param.value !== 'number') param.value = 1;
    param.control = sliderAround(param.value);
  } else if (kind === 'pointer') {
    if (!Array.isArray(param.value) || param.value.length !== 4) param.value = [-1, -1, 0, 0];
    param.control = { kind };
  } else {
    delete param.control;
  }
}

/** A slider grows to reach the value. */
export function setValue(param: DocParam, value: DocParam['value']): void {
  param.value = value;
  if (param.control?.kind !== 'slider' || typeof value !== 'number') return;
  param.control.min = Math.min(param.control.min, value);
  param.control.max = Math.max(param.control.max, value);
}

export function setSliderBound(param: DocParam, bound: 'min' | 'max' | 'step', to: number | undefined): void {
  const slider = Object.assign(param.control as Slider, { [bound]: to });
  if (bound !== 'step' && slider.min >= slider.max)
    throw new Error('Not changed: min must be less than max.');
}

export function addParam(doc: Doc): void {
  doc.params.push({ name: freshName('a', valueNames(doc)), value: 1, control: sliderAround(1) });
}

export function removeValue(doc: Doc, name: string): void {
  doc.buffers = doc.buffers.filter((buffer) => buffer.name !== name);
  doc.textures &&= doc.textures.filter((texture) => texture.name !== name);
  doc.samplers &&= doc.samplers.filter((sampler) => sampler.name !== name);
  doc.params = doc.params.filter((param) => param.name !== name);
  doc.views = doc.views.filter((view) => view.buffer !== name);
  for (const view of doc.views) if (view.color?.buffer === name) delete view.color;
}

/** Renames a buffer, texture, sampler or param, and every use of it. */
export function renameValue(doc: Doc, from: string, to: string): void {
  const rename = (holder: object, keys = Object.keys(holder)): void => {
    const terms = holder as Record<string, Term | undefined>;
    for (const key of keys) {
      const term = terms[key];
      if (term === from) terms[key] = to;
      else if (typeof term !== 'object') continue;
      else if ('list' in term) rename(term.list);
      else rename(term, ['buffer', 'end', 'texture', 'accumulate', 'shapeOf']);
    }
  };
  for (const definition of valuesOf(doc)) rename(definition, ['name', 'shape']);
  for (const view of doc.views) rename(view, ['buffer', 'color']);
  for (const node of allNodes(doc)) {
    rename(node, ['range', 'groupSize', 'groups']);
    rename(node.args ?? {});
    rename(node.local ?? {});
  }
}

export function renameKernel(doc: Doc, from: string, to: string): void {
  named(doc.kernels, from)!.name = to;
  for (const user of sourceUsers(doc.buffers, [...doc.setup, ...doc.graph])) {
    if (user.kernel === from) user.kernel = to;
  }
  for (const { imports } of doc.kernels) {
    if (imports?.includes(from)) imports[imports.indexOf(from)] = to;
  }
}

export function setImported(kernel: DocKernel, module: string, isImported: boolean): void {
  const others = (kernel.imports ?? []).filter((name) => name !== module);
  kernel.imports = isImported ? [...others, module] : others;
  if (kernel.imports.length === 0) delete kernel.imports;
}
