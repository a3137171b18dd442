// The packed package on the npm package `webgpu`, with no browser and none of WebGPU's globals.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { create, globals } from 'webgpu';
import { projectWithPackage } from '../../scripts/lib/package.js';
import { inRepo } from '../../scripts/lib/paths.js';
import { HANG_SECONDS } from '../../scripts/page/time-limit.js';
import { fencesOf } from './support/snippets.js';

// A machine with no GPU can use the software driver that comes with Debian's Chromium.
const DRIVER = '/usr/lib/chromium/vk_swiftshader_icd.json';
if (existsSync(DRIVER)) process.env.VK_DRIVER_FILES ??= DRIVER;

const project = projectWithPackage();
const consumer = join(project, 'on-webgpu.mjs');
writeFileSync(consumer, `export * from 'kernelgraph';`);
const { copy, encode, init, reduce } = await import(pathToFileURL(consumer));

// Node.js may crash if this is collected while its device is in use.
globalThis.webgpu = create([]);
const device = await (await globalThis.webgpu.requestAdapter()).requestDevice();
const gpu = await init({ device });

after(() => {
  gpu.dispose();
  device.destroy();
});

test('a graph of a kernel and a reduction runs', async () => {
  const square = await gpu.kernel('@kernel fn square(@index i: u32, x: array<i32>) { x[i] *= x[i]; }');
  const x = gpu.buffer(Int32Array.of(-3, 1, 2));
  const total = gpu.buffer('i32', 1);
  const graph = gpu.graph();
  graph.add([square({ x }, { range: x }), reduce('add', x, total)]);
  gpu.submit(await graph.finalize());
  assert.deepEqual([...(await x.read()), ...(await total.read())], [9, 1, 4, 14]);
});

test("the app's buffers, textures and passes work", async () => {
  const { STORAGE, COPY_SRC, COPY_DST } = globals.GPUBufferUsage;
  const theirs = device.createBuffer({ size: 8, usage: STORAGE | COPY_SRC | COPY_DST });
  const usage = globals.GPUTextureUsage.STORAGE_BINDING | globals.GPUTextureUsage.COPY_SRC;
  const picture = device.createTexture({ size: [2, 1], format: 'r32uint', usage });
  const paint =
    await gpu.kernel(`@kernel fn paint(@index p: vec2u, picture: texture_storage_2d<r32uint, write>) {
    textureStore(picture, p, vec4u(p.x + 7));
  }`);
  const y = gpu.buffer(theirs, { type: 'u32' });
  const clearFirst = encode((encoder) => encoder.clearBuffer(theirs, 0, 4), { writes: [y] });
  gpu.submit([paint({ picture }, { range: picture }), copy(picture, y), clearFirst]);
  assert.deepEqual([...(await y.read())], [0, 8]);
});

test('a long plain array is written whole', async () => {
  const numbers = Array.from({ length: 300_000 }, (_, i) => i);
  assert.deepEqual([...(await gpu.buffer(numbers, { type: 'u32' }).read())], numbers);
});

test('the next use takes a mapping back, and detaches it', async () => {
  const [x, y] = [gpu.buffer('u32', 2), gpu.buffer('u32', 2)];
  const mapping = await x.map();
  mapping.set([5, 6]);
  gpu.submit(copy(x, y));
  assert.deepEqual([...(await y.read()), mapping.length], [5, 6, 0]);
});

test('errors keep their codes', async () => {
  await assert.rejects(gpu.kernel('@kernel fn broken() { nothing(); }'), { code: 'compile' });
  const invalid = encode((encoder) => void encoder.beginComputePass());
  await assert.rejects(gpu.submit(invalid).done, { code: 'gpu' });
});

test("the guide's script runs, and exits", () => {
  const script = join(project, 'guide.mjs');
  writeFileSync(script, fencesOf('docs/guide.md').find(({ kind }) => kind === 'js node').text);
  symlinkSync(inRepo('node_modules', 'webgpu'), join(project, 'node_modules', 'webgpu'));
  execFileSync(process.execPath, [script], { timeout: 1000 * HANG_SECONDS });
});
