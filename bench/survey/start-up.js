// What a program does before its first result: a runtime, buffers and kernels.
import { init } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { byHand, requestDevice, WebGpu } from '../contenders/webgpu.js';
import { times } from '../harness/data.js';
import { feature, HAND } from './feature.js';
import { ramp, returning, sampled } from './transfers.js';

const LENGTHS = [11, 300_007, 3_000_017];
const KERNEL_LENGTH = 1009;

const alone = (contender) => ({ ...contender, unbatched: true });

async function startOurs() {
  const gpu = await init();
  const data = await gpu.buffer(ramp(1)).read();
  gpu.dispose();
  return data;
}

async function startByHand() {
  const webgpu = new WebGpu(await requestDevice(), () => {});
  const data = await webgpu.read(webgpu.buffer(ramp(1)), Float32Array);
  webgpu.device.destroy();
  return data;
}

/** Also reports the first run, which alone loads the wasm. */
const starting = (start) => async () => {
  const before = performance.now();
  await start();
  const first = performance.now() - before;
  return { ...alone(returning(start)), figures: () => ({ 'the first, ms': first }) };
};

/** Statements with a constant too small to matter, which no cache has seen. */
const newBody = (statements) => `
  var y = f32(i) + ${(Math.random() * 1e-7).toExponential()};
  ${times(statements, (k) => `y = 0.99 * y + sqrt(y + ${k});`).join('\n')}
  x[i] = y;`;

/** Each run makes a buffer and frees the one before. With `data` it waits, so that uploads do not pile up. */
function allocating(length, filled) {
  const contender = ({ make, free, read, wait }) => {
    const data = filled ? ramp(length) : undefined;
    let latest = make(data);
    function run() {
      free(latest);
      latest = make(data);
      return filled && length > LENGTHS[0] ? wait() : undefined;
    }
    return {
      run,
      finish: wait,
      result: async () => [1, ...sampled(await read(latest))],
      stop: () => free(latest),
    };
  };
  const stopped = (setUp) => async (defer) => {
    const made = await setUp(defer);
    defer(made.stop);
    return made;
  };
  const kernelgraph = withKernelgraph(({ gpu }) =>
    contender({
      make: (data) => (data ? gpu.buffer(data) : gpu.buffer('f32', length)),
      free: (buffer) => buffer.dispose(),
      read: (buffer) => buffer.read(),
      wait: () => gpu.finish(),
    }),
  );
  const handWritten = byHand((webgpu) => {
    const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    return contender({
      make(data) {
        const buffer = webgpu.device.createBuffer({ size: 4 * length, usage: STORAGE | COPY_SRC | COPY_DST });
        if (data) webgpu.device.queue.writeBuffer(buffer, 0, data);
        return buffer;
      },
      free: (buffer) => buffer.destroy(),
      read: (buffer) => webgpu.read(buffer, Float32Array),
      wait: () => webgpu.device.queue.onSubmittedWorkDone(),
    });
  });
  return { ours: { kernelgraph: stopped(kernelgraph) }, references: { [HAND]: stopped(handWritten) } };
}

export const START_UP_FEATURES = [
  feature('init', 'make a runtime, read 4 bytes from it, and dispose of it', [1], () => ({
    freshPage: true,
    ours: { kernelgraph: starting(startOurs) },
    references: { [HAND]: starting(startByHand) },
  })),
  feature(
    'compile',
    "from a new kernel's source to its result, by its statements",
    [1, 31, 307],
    (statements) => ({
      tolerance: { relative: 1e-3 },
      ours: {
        kernelgraph: withKernelgraph(({ gpu, buffer }) => {
          const x = buffer('f32', KERNEL_LENGTH);
          return alone(
            returning(async () => {
              const kernel = await gpu.kernel(
                `@kernel fn fresh(@index i: u32, x: array<f32>) { ${newBody(statements)} }`,
              );
              gpu.submit(kernel({ x }, { range: KERNEL_LENGTH }));
              return x.read();
            }),
          );
        }),
      },
      references: {
        [HAND]: byHand((webgpu) => {
          const x = webgpu.buffer(KERNEL_LENGTH);
          return alone(
            returning(async () => {
              const kernel = await webgpu.kernel({
                writes: { x: 'f32' },
                range: [KERNEL_LENGTH],
                body: newBody(statements),
              });
              webgpu.submit([kernel({ x })]);
              return webgpu.read(x, Float32Array);
            }),
          );
        }),
      },
    }),
  ),
  feature('buffer-zeros', 'make and dispose of a buffer of f32', LENGTHS, (length) =>
    allocating(length, false),
  ),
  feature('buffer-data', 'make a buffer from f32, and dispose of it', LENGTHS, (length) =>
    allocating(length, true),
  ),
];
