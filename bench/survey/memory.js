// Fills and samples buffers as whole words, on the GPU. Any contender's buffers get the same input and the
// same check this way, whatever their type, and nothing large crosses to the host. A layout has a `type` and a `shape`.
import { lengthOf, times } from '../harness/data.js';
import { kernelSource } from '../contenders/port.js';
import { HASH, hash } from '../shared/generated.js';

export const PARTICLE = 'struct Particle { position: vec3f, mass: f32, velocity: vec3f, age: f32 }';

/** The element types in use: their bytes, and where it differs their type in plain WGSL. */
export const TYPES = {
  u8: { stride: 1, plain: 'u32' },
  i16: { stride: 2, plain: 'u32' },
  u32: { stride: 4 },
  'atomic<u32>': { stride: 4, stored: 'u32' },
  u64: { stride: 8, plain: 'vec2u' },
  f32: { stride: 4, float: true },
  'atomic<f32>': { stride: 4, float: true, stored: 'f32', plain: 'atomic<u32>' },
  vec2f: { stride: 8, float: true },
  vec3f: { stride: 16, float: true, padded: true },
  vec4f: { stride: 16, float: true },
  Particle: { stride: 32, float: true },
};

const bytesOf = (type, shape) => TYPES[type].stride * lengthOf(shape);

/** What `gpu.buffer` takes for a type. */
async function elementType(gpu, type) {
  if (type !== 'Particle') return TYPES[type].stored ?? type;
  return (await gpu.kernel(`${PARTICLE} @kernel fn age(x: array<Particle>) { x[0].age = 0; }`)).types
    .Particle;
}

// A seed says which bits of each word are random, and which are set.
export const randomBits = (mask) => ({ mask, set: 0 });
export const constant = (set) => ({ mask: 0, set });
const FROM_ONE_TO_TWO = { mask: 0x007fffff, set: 0x3f800000 };

const SAMPLES = 1024;
const SEEDERS = 2 ** 15;

const SEED = {
  reads: { how: 'u32' },
  writes: { words: 'u32' },
  range: [SEEDERS],
  declarations: HASH,
  body: `for (var k = i; k < how[0]; k += ${SEEDERS}) { words[k] = (hash(k + how[1]) & how[2]) | how[3]; }`,
};

const SAMPLE = {
  reads: { places: 'u32', words: 'u32' },
  writes: { samples: 'u32' },
  range: [SAMPLES],
  body: 'samples[i] = words[places[i]];',
};

const compiled = new WeakMap();

function compileOnce(device, kernel, compile) {
  if (!compiled.has(device)) compiled.set(device, new Map());
  const kernels = compiled.get(device);
  if (!kernels.has(kernel)) kernels.set(kernel, compile());
  return kernels.get(kernel);
}

async function dispatch(webgpu, kernel, args) {
  webgpu.submit([(await compileOnce(webgpu.device, kernel, () => webgpu.kernel(kernel)))(args)]);
}

async function launch(gpu, kernel, args) {
  const ready = await compileOnce(gpu.device, kernel, () => gpu.kernel(kernelSource(kernel)));
  gpu.submit(ready(args, { range: kernel.range }));
}

const wordCount = ({ type, shape }) => Math.floor(bytesOf(type, shape) / 4);

const wordsOf = (buffer, layout) =>
  buffer
    .view('u8')
    .slice(0, 4 * wordCount(layout))
    .view('u32');

/** By default floats from 1 to 2, or integers of any value. Each `salt` gives others. */
function howToSeed({ salt = 0, ...layout }) {
  const { mask, set } = layout.seed ?? (TYPES[layout.type].float ? FROM_ONE_TO_TWO : randomBits(~0));
  return Uint32Array.of(wordCount(layout), salt * 2 ** 28, mask, set);
}

export const seed = (webgpu, words, layout) =>
  dispatch(webgpu, SEED, { how: webgpu.buffer(howToSeed(layout)), words });

/** The same contents on the host. */
export function seededFloats(layout) {
  const [count, salt, mask, set] = howToSeed(layout);
  const words = new Uint32Array(count);
  for (let k = 0; k < count; k++) words[k] = (hash(k + salt) & mask) | set;
  return new Float32Array(words.buffer);
}

/** A seeded buffer for hand-written kernels. Zeros pad it to whole vectors. */
export async function plainBuffer(webgpu, layout) {
  const buffer = webgpu.buffer(4 * Math.ceil(bytesOf(layout.type, layout.shape) / 16));
  await seed(webgpu, buffer, layout);
  return buffer;
}

export async function ourBuffer({ gpu, buffer }, layout) {
  const made = buffer(await elementType(gpu, layout.type), layout.shape);
  await launch(gpu, SEED, { how: buffer(howToSeed(layout)), words: wordsOf(made, layout) });
  return made;
}

/** Places spread evenly from the first of `count` to the last. */
export const samplePlaces = (count) => times(SAMPLES, (k) => Math.round((k * (count - 1)) / (SAMPLES - 1)));

const placesIn = (layout) =>
  Uint32Array.from(samplePlaces(wordCount(layout)), (k) =>
    TYPES[layout.type].padded && k % 4 === 3 ? k - 1 : k,
  );

/** Reads a spread of the buffer's words, leaving out padding. */
export async function sample(webgpu, words, layout) {
  const samples = webgpu.buffer(SAMPLES);
  await dispatch(webgpu, SAMPLE, { places: webgpu.buffer(placesIn(layout)), words, samples });
  return webgpu.read(samples, TYPES[layout.type].float ? Float32Array : Uint32Array);
}

export async function sampleOurs({ gpu, buffer }, source, layout) {
  const samples = buffer('u32', SAMPLES);
  await launch(gpu, SAMPLE, { places: buffer(placesIn(layout)), words: wordsOf(source, layout), samples });
  return samples.view(TYPES[layout.type].float ? 'f32' : 'u32').read();
}
