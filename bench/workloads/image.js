// Edge detection: grey, a blur along each axis, Sobel, and a threshold.
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { portedKernels } from '../contenders/port.js';
import { byHand } from '../contenders/webgpu.js';
import { grid, seededRandom, times } from '../harness/data.js';
import { fasterThan } from '../harness/targets.js';
import { kernelsOver } from '../shared/kernels.js';

const LEVEL = 0.2;

const blurAlong = (name, x, y) => `
  const WEIGHTS = array(0.0625, 0.25, 0.375, 0.25, 0.0625);

  @kernel fn ${name}(@index p: vec2i, @range n: vec2i, sharp: array<f32>, blurred: array<f32>) {
    var sum = 0.0;
    for (var k = -2; k <= 2; k++) {
      sum += WEIGHTS[k + 2] * sharp[clamp(p + vec2i(${x}, ${y}), vec2i(0), n - 1)];
    }
    blurred[p] = sum;
  }`;

const KERNELS = {
  toGrey: `
    @kernel fn to_grey(@index p: vec2i, picture: array<u32>, grey: array<f32>) {
      grey[p] = dot(unpack4x8unorm(picture[p]).rgb, vec3f(0.2126, 0.7152, 0.0722));
    }`,
  blurRows: blurAlong('blur_rows', 'k', 0),
  blurColumns: blurAlong('blur_columns', 0, 'k'),
  sobel: `
    @kernel fn sobel(@index p: vec2i, @range n: vec2i, blurred: array<f32>, slope: array<f32>) {
      var gradient = vec2f(0.0);
      for (var dy = -1; dy <= 1; dy++) {
        for (var dx = -1; dx <= 1; dx++) {
          let value = blurred[clamp(p + vec2i(dx, dy), vec2i(0), n - 1)];
          gradient += value * vec2f(f32(dx * (2 - abs(dy))), f32(dy * (2 - abs(dx))));
        }
      }
      slope[p] = length(gradient);
    }`,
  threshold: `
    @kernel fn threshold(@index p: vec2i, level: f32, slope: array<f32>, edges: array<u32>) {
      edges[p] = select(0xff000000u, 0xffffffffu, slope[p] > level);
    }`,
};

function pipeline(kernels, { picture, edges, level, makeIntermediate }) {
  const [grey, halfBlurred, blurred, slope] = times(4, makeIntermediate);
  return [
    kernels.toGrey({ picture, grey }),
    kernels.blurRows({ sharp: grey, blurred: halfBlurred }),
    kernels.blurColumns({ sharp: halfBlurred, blurred }),
    kernels.sobel({ blurred, slope }),
    kernels.threshold({ level, slope, edges }),
  ];
}

function noisyChessboard(shape) {
  const random = seededRandom(9);
  return grid(Uint32Array, shape, (x, y) => {
    const shade = (((x >> 4) + (y >> 4)) % 2) * 160 + Math.floor(64 * random());
    return 0xff000000 | (shade * 0x010101);
  });
}

// At 1920×1080 either way takes little more than the browser's cost for one submit.
export function imageRows({ smoke }) {
  const shape = smoke ? [96, 54] : [3840, 2160];
  const pixels = shape[0] * shape[1];
  const row = {
    name: 'image',
    work: `grey, blur, Sobel and threshold on ${shape.join('×')}, through temporaries`,
    // Rounding may tip a pixel over the threshold.
    tolerance: { outliers: 2e-4 },
    contenders: {
      kernelgraph: withKernelgraph(async ({ gpu, buffer, replay }) => {
        const graph = gpu.graph();
        const edges = buffer('u32', shape);
        const commands = pipeline(await kernelsOver(gpu, shape, KERNELS), {
          picture: buffer(noisyChessboard(shape), { shape }),
          edges,
          level: gpu.param(LEVEL),
          makeIntermediate: () => graph.temp('f32', shape),
        });
        return replay(commands, edges, graph);
      }),
      careful: byHand(async (webgpu) => {
        const edges = webgpu.buffer(pixels);
        // Two buffers in turn, which stay in the cache better than four.
        const spares = times(2, () => webgpu.buffer(pixels));
        const dispatches = pipeline(await portedKernels(webgpu, shape, KERNELS), {
          picture: webgpu.buffer(noisyChessboard(shape)),
          edges,
          level: webgpu.uniforms([LEVEL]).bindings[0],
          makeIntermediate: (index) => spares[index % 2],
        });
        return webgpu.replay(dispatches, edges, Uint32Array);
      }),
    },
    targets: [fasterThan('careful', 2)],
  };
  return [row];
}
