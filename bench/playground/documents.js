// Playground documents with a given number of nodes.

const SLICE = 256;
const SOURCE = `@kernel fn nudge(@index i: u32, rate: f32, x: array<f32>) {
  x[i] = fract(x[i] + rate * f32(i));
}`;

const nudge = (index, x) => ({
  id: `n${index}`,
  type: 'kernel',
  kernel: 'nudge',
  args: { rate: 'rate', x },
  range: x,
});

const documentOf = (title, length, graph) => ({
  format: 'kernelgraph-playground',
  version: 2,
  title,
  description: '',
  animated: false,
  kernels: [{ name: 'nudge', type: 'kernel', source: SOURCE }],
  buffers: [
    { name: 'x', type: 'f32', shape: [length] },
    { name: 'total', type: 'f32', shape: [1] },
  ],
  params: [{ name: 'rate', value: 0.01, control: { kind: 'slider', min: 0, max: 1, step: 0.01 } }],
  setup: [],
  graph: [
    { id: 'first', type: 'fill', args: { buffer: 'x', value: 0 } },
    ...graph,
    { id: 'last', type: 'reduce', operator: 'add', args: { from: 'x', to: 'total' } },
  ],
  views: [{ buffer: 'total', kind: 'table' }],
});

/** Each node follows the one before. */
export const chain = (nodes) =>
  documentOf(
    'Chain',
    SLICE,
    Array.from({ length: nodes - 2 }, (_, index) => nudge(index, 'x')),
  );

/** Between the first node and the last, none depends on another. */
export const wide = (nodes) =>
  documentOf(
    'Wide',
    SLICE * (nodes - 2),
    Array.from({ length: nodes - 2 }, (_, index) =>
      nudge(index, { buffer: 'x', start: SLICE * index, end: SLICE * (index + 1) }),
    ),
  );
