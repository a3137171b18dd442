// Fills and samples a `GPUBuffer` as plain words, on the GPU. Any contender's buffers get the same input and the
// same check this way, whatever their type, and nothing large crosses to the host.
import { times } from '../harness/data.js';
import { HASH } from '../shared/generated.js';

export const PARTICLE = 'struct Particle { position: vec3f, mass: f32, velocity: vec3f, age: f32 }';

/** The element types in use: their bytes, and where it differs their type in plain WGSL. */
export const TYPES = {
  u8: { stride: 1, plain: 'u32' },
  i16: { stride: 2, plain: 'u32' },
  u32: { stride: 4 },
  'atomic<u32>': { stride: 4, stored: 'u32' },
  u64: { stride: 8, plain: 'vec2u' },
  f32: { stride: 4, float: true },
  vec3f: { stride: 16, float: true, padded: true },
  vec4f: { stride: 16, float: true },
  Particle: { stride: 32, float: true },
};

export const lengthOf = (shape) => [shape].flat().reduce((product, extent) => product * extent);

export const bytesOf = (type, shape) => TYPES[type].stride * lengthOf(shape);

/** What `gpu.buffer` takes for a type. */
export async function elementType(gpu, type) {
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

const KERNELS = {
  seed: {
    reads: { how: 'u32' },
    writes: { words: 'u32' },
    range: [SEEDERS],
    declarations: HASH,
    body: `
      for (var k = i; 4 * k < how[0]; k += ${SEEDERS}) {
        words[k] = extractBits((hash(k + how[1]) & how[2]) | how[3], 0, 8 * min(4, how[0] - 4 * k));
      }`,
  },
  sample: {
    reads: { places: 'u32', words: 'u32' },
    writes: { samples: 'u32' },
    range: [SAMPLES],
    body: 'samples[i] = words[places[i]];',
  },
};

const compiled = { seed: new WeakMap(), sample: new WeakMap() };

async function dispatch(webgpu, name, args) {
  if (!compiled[name].has(webgpu.device)) compiled[name].set(webgpu.device, webgpu.kernel(KERNELS[name]));
  webgpu.submit([(await compiled[name].get(webgpu.device))(args)]);
}

/** Writes seeded contents: floats from 1 to 2, or integers of any value. Each `salt` gives others. */
export function seed(webgpu, words, { type, shape, salt = 0, seed }) {
  const { mask, set } = seed ?? (TYPES[type].float ? FROM_ONE_TO_TWO : randomBits(~0));
  const how = webgpu.buffer(Uint32Array.of(bytesOf(type, shape), salt * 2 ** 28, mask, set));
  return dispatch(webgpu, 'seed', { how, words });
}

/** Places spread evenly from the first of `count` to the last. */
export const samplePlaces = (count) => times(SAMPLES, (k) => Math.round((k * (count - 1)) / (SAMPLES - 1)));

/** Reads a spread of the buffer's whole words, leaving out padding. */
export async function sample(webgpu, words, { type, shape }) {
  const { float, padded } = TYPES[type];
  const spread = samplePlaces(Math.floor(bytesOf(type, shape) / 4));
  const places = webgpu.buffer(Uint32Array.from(spread, (k) => (padded && k % 4 === 3 ? k - 1 : k)));
  const samples = webgpu.buffer(SAMPLES);
  await dispatch(webgpu, 'sample', { places, words, samples });
  return webgpu.read(samples, float ? Float32Array : Uint32Array);
}

/** A seeded buffer for hand-written kernels. Zeros pad it to whole vectors. */
export async function plainBuffer(webgpu, layout) {
  const buffer = webgpu.buffer(4 * Math.ceil(bytesOf(layout.type, layout.shape) / 16));
  await seed(webgpu, buffer, layout);
  return buffer;
}

/** The same as a kernelgraph buffer. */
export async function ourBuffer({ gpu, webgpu, buffer }, layout) {
  const made = buffer(await elementType(gpu, layout.type), layout.shape);
  await gpu.finish();
  await seed(webgpu, made.gpuBuffer, layout);
  return made;
}

export async function sampleOurs({ gpu, webgpu }, buffer, layout) {
  await gpu.finish();
  return sample(webgpu, buffer.gpuBuffer, layout);
}
