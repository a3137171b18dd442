// Documents that use the library, modules, parts of buffers, and textures. Each has what one run leaves in its buffers.
import { buffer, documentWith, kernel } from './documents.js';

const command = (id, type, args, fields) => ({ id, type, args, ...fields });
const tablesOf = (results) => Object.keys(results).map((buffer) => ({ buffer, kind: 'table' }));
const withResults = (results, parts) => ({
  results,
  doc: documentWith({ ...parts, views: tablesOf(results) }),
});

export const LIBRARY = withResults(
  {
    square: [14, 32, 32, 77],
    signal: [2.5, 0, -0.5, -0.5, -0.5, 0, -0.5, 0.5],
    columns: [5, 7, 9],
    running: [1, 3, 3, 7, 12, 18],
    keys: [3, 2, 1, 0],
    keptKeys: [3, 1, 0, 0],
    keptTags: [20, 10, 30, 0],
  },
  {
    buffers: [
      buffer('matrix', 'f32', [3, 2], [1, 2, 3, 4, 5, 6]),
      buffer('square', 'f32', [2, 2]),
      buffer('signal', 'vec2f', [4], [1, 0, 2, 0, 3, 0, 4, 0]),
      buffer('columns', 'f32', [3]),
      buffer('starts', 'u32', [3], [0, 2, 6]),
      buffer('running', 'f32', [6]),
      buffer('keys', 'u32', [4], [1, 3, 0, 2]),
      buffer('tags', 'f32', [4], [10, 20, 30, 40]),
      buffer('flags', 'u32', [4], [1, 0, 1, 1]),
      buffer('keptKeys', 'u32', [4]),
      buffer('keptTags', 'f32', [4]),
      buffer('count', 'u32', [1]),
    ],
    graph: [
      command('matmul', 'matmul', { a: 'matrix', b: 'matrix', to: 'square', transposeB: true }),
      command('fft', 'fft', { from: 'signal', to: 'signal', axes: [0], inverse: true }),
      command('reduce', 'reduce', { from: 'matrix', to: 'columns', axis: 1 }, { operator: 'add' }),
      command(
        'scan',
        'scan',
        { from: { buffer: 'matrix', start: 0, end: 6 }, to: 'running', offsets: 'starts' },
        { operator: 'add' },
      ),
      command('sort', 'sort', { keys: 'keys', values: 'tags', descending: true, bits: 2 }),
      command('compact', 'compact', {
        from: { list: ['keys', 'tags'] },
        flags: 'flags',
        to: { list: ['keptKeys', 'keptTags'] },
        count: 'count',
      }),
    ],
  },
);

const module = (name, source, imports) => ({ name, type: 'module', source, imports });

export const MODULES = withResults(
  { pairs: [4, 2, 10, 4], x: [3, 6] },
  {
    // Importers come first, so that the order of compiling has to be worked out.
    kernels: [
      {
        ...kernel('scale', '@kernel fn scale(@index i: u32, x: array<f32>) { x[i] *= GAIN; }'),
        imports: ['motion'],
      },
      module(
        'motion',
        `@kernel fn drift(@index i: u32, pairs: array<Pair>) { pairs[i].a += pairs[i].b; }
         @kernel fn boost(@index i: u32, pairs: array<Pair>) { pairs[i].a *= GAIN; }`,
        ['common'],
      ),
      module('common', 'struct Pair { a: f32, b: f32 }\nconst GAIN = 3.0;'),
    ],
    buffers: [buffer('pairs', 'f32', [4], [2, 2, 6, 4]), buffer('x', 'f32', [2], [1, 2])],
    graph: [
      command(
        'drift',
        'kernel',
        { pairs: { buffer: 'pairs', type: { kernel: 'common', struct: 'Pair' } } },
        { kernel: 'motion', entry: 'drift', range: [2] },
      ),
      command('scale', 'kernel', { x: 'x' }, { kernel: 'scale', range: { shapeOf: 'x' } }),
    ],
  },
);

export const PARTS = withResults(
  { grid: [0, 7, 7, 0, 7, 7], words: [0x00050005, 0x00050005, 0, 9], spot: [9, 0.5] },
  {
    buffers: [buffer('grid', 'i32', [3, 2]), buffer('words', 'u32', [4]), buffer('spot', 'vec2f', [1])],
    params: [{ name: 'a', value: 9 }],
    graph: [
      command('box', 'fill', { buffer: { buffer: 'grid', origin: [1, 0], size: [2, 2] }, value: 7 }),
      command('halves', 'fill', {
        buffer: { buffer: { buffer: 'words', start: 0, end: 2 }, type: 'u16' },
        value: 5,
      }),
      command('corner', 'fill', {
        buffer: { buffer: { buffer: 'words', type: 'u32', shape: [2, 2] }, origin: [1, 1], size: [1, 1] },
        value: 9,
      }),
      command('vector', 'fill', { buffer: 'spot', value: { list: ['a', 0.5] } }),
    ],
  },
);

const level = (level) => ({ texture: 'picture', level });

export const TEXTURES = withResults(
  { mean: [25], tally: [1, 1] },
  {
    kernels: [
      kernel(
        'shrink',
        `@kernel fn shrink(@index p: vec2u, fine: texture_2d<f32>, blend: sampler, coarse: texture_storage_2d<rgba8unorm, write>) {
           textureStore(coarse, p, textureSampleLevel(fine, blend, vec2f(0.5), 0));
         }`,
      ),
      kernel(
        'count',
        `@kernel fn count(@index p: vec2u, visits: texture_storage_2d<r32uint, read_write>) {
           textureStore(visits, p, textureLoad(visits, p) + 1);
         }`,
      ),
    ],
    buffers: [
      buffer('reds', 'u32', [2, 2], [10, 20, 30, 40]),
      buffer('mean', 'u32', [1]),
      buffer('tally', 'u32', [2]),
    ],
    textures: [
      { name: 'picture', format: 'rgba8unorm', shape: { shapeOf: 'reds' }, levels: 2 },
      { name: 'visits', format: 'r32uint', shape: [2, 1, 3] },
    ],
    samplers: [{ name: 'blend', filter: 'linear', address: 'clamp-to-edge' }],
    setup: [command('upload', 'copy', { from: 'reds', to: level(0) })],
    graph: [
      command(
        'shrink',
        'kernel',
        { fine: level(0), blend: 'blend', coarse: level(1) },
        { kernel: 'shrink', range: level(1) },
      ),
      command('download', 'copy', { from: level(1), to: 'mean' }),
      command(
        'count',
        'kernel',
        { visits: { texture: 'visits', layer: 2 } },
        { kernel: 'count', range: [2, 1] },
      ),
      command('collect', 'copy', { from: { texture: 'visits', layer: 2 }, to: 'tally' }),
    ],
  },
);

/** All of the above in one document, with no views. */
export function allComposed() {
  const all = [LIBRARY, MODULES, PARTS, TEXTURES];
  const lists = ['kernels', 'buffers', 'textures', 'samplers', 'params', 'setup', 'graph'];
  const joined = lists.map((list) => [list, all.flatMap(({ doc }) => doc[list] ?? [])]);
  return {
    doc: documentWith(Object.fromEntries(joined)),
    results: Object.assign({}, ...all.map(({ results }) => results)),
  };
}
