// After PolyBench's atax.
import { floats, productOf } from '../arrays.js';

const FORWARD = `
  @kernel fn forward(@index i: i32, a: array<f32>, x: array<f32>, ax: array<f32>) {
    let columns = i32(shape(&a).x);
    var sum = 0.0;
    for (var j = 0; j < columns; j++) {
      sum += a[vec2i(j, i)] * x[j];
    }
    ax[i] = sum;
  }`;

// It sums in the result itself, as C code does.
const BACKWARD = `
  @kernel fn backward(@index j: i32, a: array<f32>, ax: array<f32>, y: array<f32>) {
    y[j] = 0;
    for (var i = 0; i < i32(arrayLength(&ax)); i++) {
      y[j] += a[vec2i(j, i)] * ax[i];
    }
  }`;

export const atax = {
  name: 'atax',
  sizes: { full: { rows: 1900, columns: 2100 }, smoke: { rows: 67, columns: 73 } },
  work: ({ rows, columns }) => `AᵀAx, with A of ${rows} × ${columns}`,
  inputs: ({ rows, columns }) => ({ a: floats([columns, rows], 1), x: floats(columns, 2) }),

  async build({ kernel, buffer, temp }, { rows, columns }, inputs) {
    const forward = await kernel(FORWARD);
    const backward = await kernel(BACKWARD);
    const a = buffer(inputs.a, { shape: [columns, rows] });
    const x = buffer(inputs.x);
    const ax = temp('f32', rows);
    const y = buffer('f32', columns);
    const commands = [forward({ a, x, ax }, { range: rows }), backward({ a, ax, y }, { range: columns })];
    return { commands, outputs: { y } };
  },

  onCpu: ({ rows, columns }, { a, x }) => ({
    y: productOf(productOf(a, x, [1, rows], columns), a, [columns, 1], rows),
  }),
};
