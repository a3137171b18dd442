// Every public call, with arguments that are right, for tests of what must hold for all of them.

import * as api from 'kernelgraph';
import { canvasOf } from './pixels.js';

const KERNEL = `
  struct Step { by: i32, pair: vec2f }
  override BIAS: i32 = 0;
  @kernel fn nudge(@index i: u32, a: i32, step: Step, @local tile: array<i32>, y: array<i32>) {
    tile[0] = a;
    y[i] += tile[0] + step.by + BIAS;
  }`;

const SHADER = `
  override BIAS: i32 = 0;
  @group(0) @binding(0) var<uniform> a: i32;
  @group(0) @binding(1) var<storage, read_write> y: array<i32>;
  @compute @workgroup_size(1) fn main() { y[0] = a + BIAS; }`;

const GETTERS = {
  gpu: ['memoryUsed', 'tuning'],
  x: ['gpuBuffer'],
  graph: ['nodes', 'roots', 'leaves'],
  node: ['type', 'label', 'predecessors', 'successors'],
  executable: ['schedule', 'plan'],
};

/** One of each thing that a runtime makes. */
export async function thingsOf(gpu) {
  const [kernel, shader] = await Promise.all([gpu.kernel(KERNEL), gpu.shader(SHADER)]);
  const [x, grid, word] = [gpu.buffer('i32', 4), gpu.buffer('u32', [2, 2]), gpu.buffer('u32', 1)];
  const [param, graph, step] = [gpu.param(1), gpu.graph(), { by: 1, pair: [0, 0] }];
  const sizes = { range: 4, groupSize: 2, local: { tile: 2 } };
  const command = kernel({ a: param, step, y: x }, sizes);
  const [node, last] = [graph.add(command), graph.add(api.empty())];
  graph.addEdge(node, last);
  let recorded;
  const recording = gpu.record(() => (recorded = gpu.submit(api.empty())));
  return {
    ...{ gpu, kernel, shader, x, grid, word, param, graph, step, sizes, command, node, last },
    module: await gpu.module('const ONE = 1;'),
    y: gpu.buffer('i32', 4),
    theirs: gpu.device.createBuffer({ size: 16, usage: GPUBufferUsage.STORAGE }),
    picture: gpu.device.createTexture({ size: [2, 2], format: 'r32uint', usage: GPUTextureUsage.COPY_DST }),
    one: gpu.buffer('i32', 1),
    level: gpu.buffer('f32', 1),
    steps: gpu.buffer(kernel.types.Step, 1),
    temp: graph.temp('i32', 4),
    executable: await graph.finalize(),
    event: gpu.submit(api.empty()),
    recording,
    recorded,
  };
}

/** Each entry has a `name`, `args`, and `call`, which takes them. With `makesCommand`, the result is to be submitted. */
export function callsOn(things) {
  const { gpu, kernel, shader, x, y, grid, word, one, level, step, sizes } = things;
  const { param, graph, node, last, command, executable, event, recorded } = things;
  const entry = (name, call, ...args) => ({ name, call, args });
  const getter = (name, call) => ({ ...entry(name, call), isGetter: true });
  const on = (owner, method, ...args) =>
    entry(`${owner}.${method}`, (...given) => things[owner][method](...given), ...args);
  const making = (name, make, ...args) => ({ ...entry(name, make, ...args), makesCommand: true });
  const exported = (name, ...args) => making(name, api[name], ...args);
  const common = { constants: { BIAS: 1 }, label: 'x' };
  const recordOnce = (toBegin, toEnd) => {
    const fresh = gpu.graph();
    fresh.beginRecording(...toBegin);
    try {
      fresh.endRecording(...toEnd);
    } catch (refusal) {
      fresh.endRecording();
      throw refusal;
    }
  };
  const addToFresh = (...given) => gpu.graph().add(...given);
  return [
    on('gpu', 'buffer', 'f32', [2, 2], { label: 'x' }),
    on('gpu', 'buffer', Int32Array.of(1), { type: 'i32', shape: 1, label: 'x', memory: 'host' }),
    on('gpu', 'buffer', [step], { type: kernel.types.Step, shape: 1, label: 'x', memory: 'device' }),
    on('gpu', 'buffer', things.theirs, { type: 'i32', shape: 2, byteOffset: 4 }),
    on('gpu', 'texture', things.picture, {
      format: 'r32uint',
      aspect: 'all',
      dimension: '2d',
      baseMipLevel: 0,
      mipLevelCount: 1,
      baseArrayLayer: 0,
      arrayLayerCount: 1,
    }),
    on('gpu', 'kernel', KERNEL, { entry: 'nudge', name: 'x', imports: [things.module] }),
    on('gpu', 'module', KERNEL, { name: 'x', imports: [things.module] }),
    on('gpu', 'shader', SHADER, { entry: 'main', name: 'x', imports: [things.module] }),
    entry('gpu.param', (...given) => addToFresh(api.fill(x, gpu.param(...given))), 1),
    on('gpu', 'graph'),
    on('gpu', 'record', () => gpu.submit(command)),
    on('gpu', 'submit', command, { after: [event] }),
    on('gpu', 'submit', [executable, graph], { after: [] }),
    on('gpu', 'flush'),
    on('gpu', 'finish'),
    getter('event.done', () => gpu.submit(command).done),
    on('x', 'read'),
    on('x', 'map'),
    on('x', 'write', [1, 2, 3, 4]),
    on('x', 'write', Int32Array.of(1, 2, 3, 4)),
    on('steps', 'write', [step]),
    on('grid', 'write', drawnCanvas()),
    on('x', 'slice', 0, 2),
    on('x', 'slice', 0, word),
    on('x', 'view', 'u8', 16),
    on('grid', 'region', [0, 0], [1, 1]),
    on('x', 'region', 0, 1),
    entry('x.dispose', (...given) => gpu.buffer('i32', 1).dispose(...given)),
    entry('graph.add', addToFresh, [graph, executable], { after: [], label: 'x' }),
    on('recording', 'add', command, { after: [recorded, recorded.node], label: 'x' }),
    on('graph', 'addEdge', node, last),
    entry('graph.beginRecording', (...given) => recordOnce(given, [])),
    entry('graph.endRecording', (...given) => recordOnce([], given)),
    on('graph', 'temp', 'f32', 4, { label: 'between' }),
    on('graph', 'clone'),
    on('graph', 'toDot'),
    on('graph', 'finalize', { optimize: true, tune: false }),
    on('executable', 'set', param, 2),
    on('executable', 'update', graph),
    on('executable', 'updateNode', node, { args: { a: param, y }, ...sizes, enabled: true }),
    on('executable', 'explain'),
    on('executable', 'profile'),
    ...Object.entries(GETTERS).flatMap(([owner, names]) =>
      names.map((name) => getter(`${owner}.${name}`, () => things[owner][name])),
    ),
    exported('encode', () => {}, { reads: [x], writes: [things.picture] }),
    exported('copy', grid, things.picture),
    making('kernel', kernel, { a: one, step, y }, { ...sizes, range: x, ...common }),
    making('shader', shader, { a: param, y }, { groups: [1, 1], ...common }),
    making('accumulate', (...given) => api.reduce('add', x, api.accumulate(...given)), one),
    exported('empty'),
    exported('fill', x, param),
    exported('memset', x, 1),
    exported('copy', x, y),
    exported('copy', grid, canvasOf(2, 2), { min: param, max: level }),
    exported('reduce', 'add', x, one, { axis: 0, offsets: undefined }),
    exported('reduce', 'add', grid, word, { axis: undefined, offsets: grid.region([0, 0], [2, 1]) }),
    exported('scan', 'add', x, y, { exclusive: true, axis: 0, offsets: undefined }),
    exported('compact', x, grid, y, word),
    exported('compact', [x], grid, [y], word),
    exported('sort', x, grid, { descending: true, bits: 8 }),
    exported('matmul', grid, grid, grid, { transposeA: true, transposeB: true }),
    exported('fft', grid.view('vec2f'), grid.view('vec2f'), { axes: [0], inverse: true }),
    exported('histogram', x, grid, { min: 0, max: param }),
    exported('argmin', x, word),
    exported('argmax', x, word),
    exported('repeat', 2, command),
    exported('when', word, command, graph),
    exported('loop', { while: param, max: 2, count: word }, command),
    exported('choose', word, [command, executable]),
    exported('hostTask', () => {}, { reads: [x], writes: [y] }),
  ];
}

export function drawnCanvas() {
  const canvas = canvasOf(2, 2);
  canvas.getContext('2d').fillRect(0, 0, 2, 2);
  return canvas;
}

/** Makes the call, and gives a command that it makes to `use`. */
export function attempt({ call, args, makesCommand }, use, given = args) {
  const result = call(...given);
  return makesCommand ? use(result) : result;
}

/** Each argument, option, member and item in `whole`, with a function that gives `whole` with another in its place. */
export function* placesIn(whole, path = 'args') {
  const isList = Array.isArray(whole);
  if (!isList && whole?.constructor !== Object) return;
  for (const [key, value] of Object.entries(whole)) {
    const put = (other) => (isList ? whole.with(key, other) : { ...whole, [key]: other });
    yield { path: `${path}.${key}`, value, put };
    for (const inner of placesIn(value, `${path}.${key}`)) {
      yield { ...inner, put: (other) => put(inner.put(other)) };
    }
  }
}
