// Only type-checked, never run: modules, structs on the way in and out, and buffers of vectors.
import {
  accumulate,
  copy,
  fill,
  init,
  type Buffer,
  type Kernel,
  type Module,
  type Scalar,
  type StructType,
  type ValueOf,
} from 'kernelgraph';
import { gives } from './same.js';

const gpu = await init();
declare const anyText: string;

const common = await gpu.module(`
  // A struct Fake { a: f32 } in a comment.
  alias Real = f32;
  alias Point = vec3<Real>;
  struct Particle { pos: Point, @align(16) id: u64, turn: mat2x2f, trail: array<vec2<i32>, 4>, hits: atomic<u32>, }
  fn construct (a: f32) -> f32 { if reconstruct { return a / 2; } }`);
const settings = await gpu.module('struct Settings{dt:f32,first:Particle}', { imports: [common] });
export const { kernels, types } = await gpu.module(
  `@kernel fn step(@index i: u32, settings: Settings, ps: array<Particle>) {}
   @kernel fn pull(@index i: u32, by: vec3f, ps: array<Particle>, forces: array<vec3<f32>>, @reduce(add) n: u32) {}
   @kernel fn hide<Particle>(ps: array<Particle>, rows: array<array<f32, 4>>) {}`,
  { name: 'physics.wgsl', imports: [common, settings] },
);

type Particle = {
  pos: [number, number, number];
  id: bigint;
  turn: number[];
  trail: [number, number][];
  hits: number;
};
const particle = { pos: [1, 2, 3], id: 1, turn: Float32Array.of(1, 0, 0, 1), trail: [[0, 0]], hits: 0 };
const ps = gpu.buffer([particle], { type: types.Particle });
gives<Particle[]>()(ps.read());
gives<Particle[]>()(ps.slice(1).map());
gives<Particle[]>()(gpu.graph().temp(kernels.step.types.Particle, 1).read());
gives<{ dt: number; first: Particle }[]>()(gpu.buffer(types.Settings, 1).read());
const first: ValueOf<typeof types.Particle> = (await ps.read())[0];
first.pos[0] += 1;
ps.write([first, particle]);
gpu.submit([copy(ps, gpu.buffer(common.types.Particle, 1)), fill(ps, first)]);
// @ts-expect-error A member is missing.
ps.write([{ pos: [1, 2, 3] }]);
// @ts-expect-error A vector is no number.
gpu.buffer([{ ...particle, pos: 1 }], { type: types.Particle });
// @ts-expect-error A buffer's contents take no params.
ps.write([{ ...particle, hits: gpu.param(1) }]);
// @ts-expect-error There is no such struct.
void common.types.Fake;
// @ts-expect-error There is no such kernel.
void kernels.push;

const [dt, forces, n] = [gpu.param(1), gpu.buffer('vec3f', 1), gpu.buffer('u32', 1)];
kernels.step({ settings: { dt, first: { ...particle, pos: [0, dt, 0] } }, ps }, { range: ps });
kernels.step({ settings: gpu.buffer(types.Settings, 1), ps });
// @ts-expect-error A member is misspelt.
kernels.step({ settings: { step: 1, first }, ps });
// @ts-expect-error It is another struct.
kernels.step({ settings: dt, ps: gpu.buffer(types.Settings, 1) });

const pulled = { by: [0, 1, 0], ps, forces, n };
kernels.pull(pulled);
kernels.pull({
  ...pulled,
  by: forces,
  forces: gpu.buffer('vec3<f32>', 1),
  n: accumulate(gpu.buffer('u64', 1)),
});
// @ts-expect-error The vectors are wider.
kernels.pull({ ...pulled, forces: gpu.buffer('vec4f', 1) });
// @ts-expect-error Floats are no vectors.
kernels.pull({ ...pulled, forces: gpu.buffer('f32', 3) });
// @ts-expect-error A number is no vector.
kernels.pull({ ...pulled, by: 1 });
// @ts-expect-error Integers do not add up to a float.
kernels.pull({ ...pulled, n: accumulate(gpu.buffer('f32', 1)) });
kernels.hide({ ps: forces, rows: gpu.buffer('array<f32, 4>', 1) });

// What is known may be forgotten, and what is not known passes.
const loosened: [Module, Kernel, Kernel, Buffer, StructType] = [
  common,
  kernels.step,
  kernels.pull,
  ps,
  types.Particle,
];
kernels.pull({ ...pulled, ps: loosened[3], forces: loosened[3], n: loosened[3] });

const unknown = await gpu.module(anyText);
const unknowns = gpu.buffer([particle], { type: unknown.types.Particle });
unknown.kernels.anything({ ps, particle });
kernels.pull({ ...pulled, ps: unknowns });
// eslint-disable-next-line @typescript-eslint/no-unsafe-member-access
(await unknowns.read())[0].pos[0] satisfies number;

export const partly = await gpu.module(`${anyText}\n@kernel fn known(a: f32, x: array<Theirs>) {}`, {
  imports: [unknown],
});
partly.kernels.other({ x: gpu.buffer(partly.types.Theirs, 1) });
partly.kernels.known({ a: 1, x: forces });
// @ts-expect-error An argument is missing.
partly.kernels.known({ a: 1 });

// Generic code works, and has types that can be exported.
export const compile = <Source extends string>(source: Source) => gpu.kernel(source);
export const clear = <T extends Scalar>(buffer: Buffer<T>) => buffer.write([0]);

declare const [texture, sampler, frame]: [GPUTexture, GPUSampler, GPUExternalTexture];
export const blit = await gpu.kernel(`alias Image = texture_2d<f32>;
  @kernel fn blit(a: Image, s: sampler, video: texture_external, b: texture_storage_2d<r32float, write>, x: array<vec3f>) {}`);
const blitted = { a: texture, s: sampler, video: frame, b: gpu.texture(texture), x: forces };
(blit satisfies Kernel)(blitted);
blit({ ...blitted, a: gpu.param(texture), s: gpu.param(sampler), x: gpu.param(forces) });
kernels.pull({ by: gpu.param(forces), ps: gpu.param(ps), forces, n: gpu.param(n) });
// @ts-expect-error A buffer is no texture.
blit({ ...blitted, b: forces });
// @ts-expect-error A sampler is no texture.
blit({ ...blitted, a: sampler });
// @ts-expect-error A number is no sampler.
blit({ ...blitted, s: 1 });
// @ts-expect-error The param is of another buffer.
blit({ ...blitted, x: gpu.param(n) });
// @ts-expect-error The param is of a value.
blit({ ...blitted, x: dt });
