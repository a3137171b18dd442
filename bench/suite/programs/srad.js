// After Rodinia's srad: diffusion that takes the speckle out of an ultrasound image.
import { times } from '../../harness/data.js';
import { clamp, floats, iterate, sumOf, tabulate } from '../arrays.js';

const LAMBDA = 0.5;

const MOMENTS = `
  @kernel fn find_moments(@index p: vec2i, image: array<f32>, moments: array<vec2f>) {
    moments[p] = vec2f(image[p], image[p] * image[p]);
  }`;

const CONDUCT = `
  @kernel fn conduct(@index p: vec2i, @range size: vec2i, sums: vec2f, image: array<f32>,
                     slopes: array<vec4f>, conductance: array<f32>) {
    let means = sums / f32(size.x * size.y);
    let speckle = (means.y - means.x * means.x) / (means.x * means.x);
    let here = image[p];
    let d = vec4f(image[vec2i(p.x, max(p.y - 1, 0))], image[vec2i(p.x, min(p.y + 1, size.y - 1))],
                  image[vec2i(max(p.x - 1, 0), p.y)], image[vec2i(min(p.x + 1, size.x - 1), p.y)]) - here;
    let gradient = dot(d, d) / (here * here);
    let laplacian = (d.x + d.y + d.z + d.w) / here;
    let spread = 1 + 0.25 * laplacian;
    let variation = (0.5 * gradient - laplacian * laplacian / 16) / (spread * spread);
    slopes[p] = d;
    conductance[p] = saturate(1 / (1 + (variation - speckle) / (speckle * (1 + speckle))));
  }`;

const DIFFUSE = `
  @kernel fn diffuse(@index p: vec2i, @range size: vec2i, lambda: f32, slopes: array<vec4f>, conductance: array<f32>,
                     image: array<f32>) {
    let south = conductance[vec2i(p.x, min(p.y + 1, size.y - 1))];
    let east = conductance[vec2i(min(p.x + 1, size.x - 1), p.y)];
    image[p] += 0.25 * lambda * dot(vec4f(conductance[p], south, conductance[p], east), slopes[p]);
  }`;

export const srad = {
  name: 'srad',
  tolerance: 1e-3,
  sizes: { full: { width: 1506, height: 1374, steps: 10 }, smoke: { width: 19, height: 15, steps: 2 } },
  work: ({ width, height, steps }) => `${steps} steps of speckle-reducing diffusion on ${width} × ${height}`,
  inputs: ({ width, height }) => ({ noisy: floats([width, height], 1, 1, 2.7) }),

  async build({ kernel, buffer, temp, copy, reduce }, { width, height, steps }, { noisy }) {
    const [findMoments, conduct, diffuse] = await Promise.all([MOMENTS, CONDUCT, DIFFUSE].map(kernel));
    const range = [width, height];
    const image = buffer('f32', range);
    const moments = temp('vec2f', range);
    const sums = temp('vec2f', 1);
    const flow = { slopes: temp('vec4f', range), conductance: temp('f32', range) };
    const step = [
      findMoments({ image, moments }, { range }),
      reduce('add', moments, sums),
      conduct({ sums, image, ...flow }, { range }),
      diffuse({ lambda: LAMBDA, ...flow, image }, { range }),
    ];
    return {
      commands: [copy(buffer(noisy, { shape: range }), image), times(steps, () => step)],
      outputs: { image },
    };
  },

  onCpu({ width, height, steps }, { noisy }) {
    const at = (field, x, y) => field[clamp(y, height) * width + clamp(x, width)];
    function step(image) {
      const mean = (power) => sumOf(image.length, (i) => image[i] ** power) / image.length;
      const speckle = mean(2) / mean(1) ** 2 - 1;
      const slopesAt = (x, y) =>
        [at(image, x, y - 1), at(image, x, y + 1), at(image, x - 1, y), at(image, x + 1, y)].map(
          (neighbour) => neighbour - at(image, x, y),
        );
      const conductance = tabulate([width, height], (x, y) => {
        const relative = slopesAt(x, y).map((slope) => slope / at(image, x, y));
        const laplacian = sumOf(4, (k) => relative[k]);
        const variation =
          (sumOf(4, (k) => relative[k] ** 2) / 2 - laplacian ** 2 / 16) / (1 + laplacian / 4) ** 2;
        return Math.min(1, 1 / (1 + (variation - speckle) / (speckle * (1 + speckle))));
      });
      return tabulate([width, height], (x, y) => {
        const [north, south, west, east] = slopesAt(x, y);
        const inflow =
          at(conductance, x, y) * (north + west) +
          at(conductance, x, y + 1) * south +
          at(conductance, x + 1, y) * east;
        return at(image, x, y) + (LAMBDA * inflow) / 4;
      });
    }
    return { image: iterate(steps, noisy, step) };
  },
};
