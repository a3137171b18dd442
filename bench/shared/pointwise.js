// The small pointwise steps that chain, eager, fan-out, update and finalize are made of.
import { grouped, mapValuesAsync, randomFloats, seededRandom } from '../harness/data.js';

/** Each gives an element's new value from its old one, `y`, and the step's own value, `a`. */
export const OPERATIONS = {
  damp: { wgsl: 'y * 0.999 + a', js: (y, a) => y * 0.999 + a },
  add: { wgsl: 'y + a', js: (y, a) => y + a },
  subtract: { wgsl: 'y - a', js: (y, a) => y - a },
  scale: { wgsl: 'y * (0.99 + 0.02 * a)', js: (y, a) => y * (0.99 + 0.02 * a) },
  reflect: { wgsl: 'a - y', js: (y, a) => a - y },
  blend: { wgsl: 'mix(y, a, 0.001)', js: (y, a) => y * 0.999 + a * 0.001 },
  cap: { wgsl: 'min(y, 90.0 + a)', js: (y, a) => Math.min(y, 90 + a) },
  floor: { wgsl: 'max(y, -90.0 - a)', js: (y, a) => Math.max(y, -90 - a) },
};

export const TOLERANCE = { relative: 1e-4 };

export const startValues = (length) => randomFloats(length, 1).map((value) => 100 * value);

/** `count` steps, each with its own value and an operation drawn from `names`. */
export function randomSteps(count, names = ['damp']) {
  const random = seededRandom(2);
  return Array.from(randomFloats(count, 3), (a) => ({ name: names[Math.floor(random() * names.length)], a }));
}

/** The standard chain: its input, its steps, and words for them. */
export function chainOf({ smoke }, names) {
  const [count, length] = smoke ? [40, 256] : [1000, 4096];
  const work = `${grouped(count)} dependent kernels on ${grouped(length)} f32`;
  return { start: startValues(length), steps: randomSteps(count, names), work };
}

export function runOnCpu(start, steps) {
  return steps.reduce((values, { name, a }) => values.map((y) => OPERATIONS[name].js(y, a)), start);
}

const statement = (expression) => `let y = values[i]; values[i] = ${expression};`;

export const kernelSource = (name, expression = OPERATIONS[name].wgsl) => `
  @kernel fn ${name}_step(@index i: u32, a: f32, values: array<f32>) { ${statement(expression)} }`;

const compileEach = (steps, compile) =>
  mapValuesAsync(Object.fromEntries(steps.map(({ name }) => [name, name])), compile);

/** Compiles the kernels of `steps`, and gives a function from a step and a buffer to a command. */
export async function commandMaker(gpu, steps) {
  const kernels = await compileEach(steps, (name) => gpu.kernel(kernelSource(name)));
  return ({ name, a }, values) => kernels[name]({ a, values }, { range: values.length });
}

/** The same by hand. `dispatchesOn` takes a function from a step's index to its buffer. */
export async function dispatchMaker(webgpu, steps, length) {
  const kernels = await compileEach(steps, (name) =>
    webgpu.kernel({
      uniforms: { a: 'f32' },
      writes: { values: 'f32' },
      range: [length],
      body: statement(OPERATIONS[name].wgsl),
    }),
  );
  const uniforms = webgpu.uniforms(steps.map(({ a }) => a));
  const dispatchesOn = (bufferOf) =>
    steps.map(({ name }, index) => kernels[name]({ a: uniforms.bindings[index], values: bufferOf(index) }));
  return { dispatchesOn, uniforms };
}

export async function carefulChain(webgpu, { start, steps }) {
  const values = webgpu.buffer(start);
  const { dispatchesOn, uniforms } = await dispatchMaker(webgpu, steps, start.length);
  const contender = webgpu.replay(
    dispatchesOn(() => values),
    values,
  );
  return { ...contender, dispatchesOn, uniforms };
}

export async function kernelgraphChain({ gpu, buffer, replay }, { start, steps }) {
  const values = buffer(start);
  const command = await commandMaker(gpu, steps);
  const commandsOn = (values) => steps.map((step) => command(step, values));
  return { ...(await replay(commandsOn(values), values)), commandsOn };
}
