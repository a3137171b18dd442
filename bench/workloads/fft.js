import { fft } from 'kernelgraph';
import { grouped } from '../harness/data.js';
import { libraryRow, randomInput } from '../shared/library.js';

const SHAPES = {
  rows: { width: 1024, height: 4096 },
  square: { width: 1024, height: 1024, isSquare: true },
  short: { width: 64, height: 65_536 },
  long: { width: 2 ** 20, height: 1 },
  small: { width: 256, height: 16, repeats: 32 },
  ragged: { width: 1000, height: 4096 },
  prime: { width: 1009, height: 4096 },
};

const LONGEST_IN_LUMA = 2048;

/** One part of one coefficient, by the definition, for the signal from `first` on. */
function coefficient(signal, first, [width, height], [u, v], part) {
  const turn = (k, length) => (-2 * Math.PI * (k % length)) / length;
  const cosines = new Float64Array(width).map((_, x) => Math.cos(turn(u * x, width)));
  const sines = new Float64Array(width).map((_, x) => Math.sin(turn(u * x, width)));
  let total = 0;
  for (let y = 0; y < height; y++) {
    let [real, imaginary] = [0, 0];
    for (let x = 0, at = first + 2 * y * width; x < width; x++, at += 2) {
      real += signal[at] * cosines[x] - signal[at + 1] * sines[x];
      imaginary += signal[at] * sines[x] + signal[at + 1] * cosines[x];
    }
    const [cos, sin] = [Math.cos, Math.sin].map((of) => of(turn(v * y, height)));
    total += part === 0 ? real * cos - imaginary * sin : real * sin + imaginary * cos;
  }
  return total;
}

function fftRow([name, { width, height, isSquare, repeats }]) {
  const shape = [width, height];
  const isPowerOfTwo = Number.isInteger(Math.log2(width));
  const valueAt = (signal, place) => {
    const [u, v] = [(place >> 1) % width, Math.floor((place >> 1) / width)];
    if (isSquare) return coefficient(signal, 0, shape, [u, v], place % 2);
    return coefficient(signal, 2 * v * width, [width, 1], [u, 0], place % 2);
  };
  const luma = ({ GPUFFT1D, GPUFFT2D }, { from: input, to: output }) =>
    isSquare
      ? new GPUFFT2D({ input, output, width, height })
      : new GPUFFT1D({ input, output, length: width, batchCount: height });
  const jax = (np, real, imag) => {
    const spectrum = (isSquare ? np.fft.fft2 : np.fft.fft)({ real, imag });
    return [spectrum.real, spectrum.imag];
  };
  // With no mean, no coefficient dwarfs the others.
  const { make, ...input } = randomInput('vec2f', shape, 1);
  return libraryRow({
    name: `fft-${name}`,
    work: isSquare
      ? `the FFT of ${width}²`
      : `the FFT of ${grouped(height)} × ${grouped(width)}, along the rows`,
    inputs: { from: { ...input, make: () => make().map((number) => number - 0.5) } },
    output: input,
    valueAt: ({ from }) => valueAt.bind(null, from),
    command: ({ from, to }) => fft(from, to, isSquare ? {} : { axes: [0] }),
    luma: isPowerOfTwo && width <= LONGEST_IN_LUMA ? luma : undefined,
    jax: isPowerOfTwo ? jax : undefined,
    repeats,
  });
}

export const fftRows = ({ smoke }) =>
  Object.entries(smoke ? { rows: { width: 4, height: 3 } } : SHAPES).map(fftRow);
