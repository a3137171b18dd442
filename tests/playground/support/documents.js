// Small documents to edit.

export const kernel = (name, source) => ({ name, type: 'kernel', source });
export const buffer = (name, type, shape, data) => ({ name, type, shape, data });
export const slider = (name, value, step) => ({
  name,
  value,
  control: { kind: 'slider', min: 0, max: 10, step },
});

export const documentWith = (parts) => ({
  format: 'kernelgraph-playground',
  version: 2,
  title: 'Small',
  description: '',
  animated: false,
  kernels: [],
  buffers: [],
  params: [],
  setup: [],
  graph: [],
  views: [],
  ...parts,
});

export const AXPY_LINES = [
  '@kernel fn axpy(@index i: u32, a: f32, x: array<f32>, y: array<f32>) {',
  '  let term = a * x[i];',
  '  y[i] += term;',
  '}',
];

/** One run leaves y at [12, 24]. */
export const axpy = (parts) =>
  documentWith({
    kernels: [kernel('axpy', AXPY_LINES.join('\n'))],
    buffers: [
      { name: 'x', type: 'f32', shape: [2], data: [1, 2] },
      { name: 'y', type: 'f32', shape: [2], data: [10, 20] },
      { name: 'z', type: 'f32', shape: [3] },
    ],
    params: [slider('a', 2, 1)],
    graph: [
      {
        id: 'axpy',
        type: 'kernel',
        kernel: 'axpy',
        args: { a: 'a', x: 'x', y: 'y' },
        range: { shapeOf: 'x' },
      },
    ],
    views: [{ buffer: 'y', kind: 'table' }],
    ...parts,
  });

/** A node of `digits`, which appends its own to the number in `order`. */
export const digit = (value, fields) => ({
  id: `d${value}`,
  type: 'kernel',
  kernel: 'append',
  label: `d${value}`,
  args: { digit: value, order: 'order' },
  ...fields,
});

export const digits = (graph) =>
  documentWith({
    kernels: [
      kernel(
        'append',
        '@kernel fn append(digit: i32, order: array<i32>) { order[0] = 10 * order[0] + digit; }',
      ),
    ],
    buffers: [{ name: 'order', type: 'i32', shape: [1] }],
    graph,
    views: [{ buffer: 'order', kind: 'table' }],
  });
