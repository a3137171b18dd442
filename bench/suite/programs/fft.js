import { grouped, times } from '../../harness/data.js';
import { floats, sumOf, tabulate } from '../arrays.js';

// A stage of Stockham's FFT, with an item for each butterfly. It joins transforms of length `span`.
const STAGE = `
  fn complex_product(a: vec2f, b: vec2f) -> vec2f {
    return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
  }

  @kernel fn stage(@index p: vec2u, @range size: vec2u, span: u32, x: array<vec2f>, y: array<vec2f>) {
    let k = p.x % span;
    let angle = -3.14159265 * f32(k) / f32(span);
    let even = x[p];
    let odd = complex_product(x[vec2u(p.x + size.x, p.y)], vec2f(cos(angle), sin(angle)));
    let first = 2 * (p.x - k) + k;
    y[vec2u(first, p.y)] = even + odd;
    y[vec2u(first + span, p.y)] = even - odd;
  }`;

export const fft = {
  name: 'fft',
  target: 3,
  // WGSL promises sines to eleven bits.
  tolerance: 1e-3,
  sizes: { full: { length: 1024, rows: 4096 }, smoke: { length: 32, rows: 5 } },
  work: ({ length, rows }) =>
    `the FFT of ${grouped(rows)} rows of ${grouped(length)}, in ${Math.log2(length)} commands`,
  inputs: ({ length, rows }) => ({ signal: floats([2, length, rows], 1) }),

  async build({ kernel, buffer, temp }, { length, rows }, inputs) {
    const stage = await kernel(STAGE);
    const shape = [length, rows];
    const stages = Math.log2(length);
    const signal = buffer(inputs.signal, { type: 'vec2f', shape });
    const spectrum = buffer('vec2f', shape);
    const scratch = [temp('vec2f', shape), temp('vec2f', shape)];
    const route = [signal, ...times(stages - 1, (index) => scratch[index % 2]), spectrum];
    const commands = times(stages, (index) =>
      stage({ span: 2 ** index, x: route[index], y: route[index + 1] }, { range: [length / 2, rows] }),
    );
    return { commands, outputs: { spectrum } };
  },

  onCpu({ length, rows }, { signal }) {
    const coefficient = (part, frequency, row) =>
      sumOf(length, (k) => {
        const [real, imaginary] = signal.subarray(2 * (row * length + k));
        const angle = (-2 * Math.PI * frequency * k) / length;
        const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
        return part === 0 ? real * cos - imaginary * sin : real * sin + imaginary * cos;
      });
    return { spectrum: tabulate([2, length, rows], coefficient) };
  },
};
