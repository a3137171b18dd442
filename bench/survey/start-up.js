// What a program does before its first result: a runtime, buffers and kernels.
import { init } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { kernelSource } from '../contenders/port.js';
import { byHand, requestDevice, WebGpu } from '../contenders/webgpu.js';
import { times, unseenConstant } from '../harness/data.js';
import { feature, HAND } from './feature.js';
import { isAwaited, ramp, returning, sampled } from './host.js';

const LENGTHS = [11, 300_007, 3_000_017];
const KERNEL_LENGTH = 1009;

const alone = (run) => ({ ...returning(run), unbatched: true });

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
  return { ...alone(start), figures: () => ({ 'the first, ms': first }) };
};

const newBody = (statements) => `
  var y = f32(i) + ${unseenConstant()};
  ${times(statements, (k) => `y = 0.99 * y + sqrt(y + ${k});`).join('\n')}
  x[i] = y;`;

function compiling(statements) {
  const newKernel = () => ({ writes: { x: 'f32' }, range: [KERNEL_LENGTH], body: newBody(statements) });
  const kernelgraph = withKernelgraph(({ gpu, buffer }) => {
    const x = buffer('f32', KERNEL_LENGTH);
    return alone(async () => {
      const kernel = await gpu.kernel(kernelSource(newKernel()));
      gpu.submit(kernel({ x }, { range: KERNEL_LENGTH }));
      return x.read();
    });
  });
  const handWritten = byHand((webgpu) => {
    const x = webgpu.buffer(KERNEL_LENGTH);
    return alone(async () => {
      webgpu.submit([(await webgpu.kernel(newKernel()))({ x })]);
      return webgpu.read(x, Float32Array);
    });
  });
  return { tolerance: { relative: 1e-3 }, ours: { kernelgraph }, references: { [HAND]: handWritten } };
}

/**
 * Each run frees a buffer and makes the next. `makeData` gives its contents, or nothing for zeros.
 * The first reference learns, as we do, whether the GPU had room.
 */
const allocating = (makeData) => (length) => {
  function contender(defer, { make, free, read, wait }) {
    const data = makeData(length);
    let latest = make(data);
    defer(() => free(latest));
    function run() {
      free(latest);
      latest = make(data);
      return isAwaited(length) ? wait() : undefined;
    }
    // The length gives the check something other than zeros.
    const result = () => read(latest).then((values) => [values.length, ...sampled(values)]);
    return { run, finish: wait, result };
  }
  const kernelgraph = withKernelgraph(({ gpu }, defer) =>
    contender(defer, {
      make: (data) => (data ? gpu.buffer(data) : gpu.buffer('f32', length)),
      free: (buffer) => buffer.dispose(),
      read: (buffer) => buffer.read(),
      wait: () => gpu.finish(),
    }),
  );
  const handWritten = (asksForRoom) =>
    byHand((webgpu, defer) =>
      contender(defer, {
        make(data) {
          const [{ device }, { STORAGE, COPY_SRC, COPY_DST }] = [webgpu, GPUBufferUsage];
          if (asksForRoom) device.pushErrorScope('out-of-memory');
          const buffer = device.createBuffer({ size: 4 * length, usage: STORAGE | COPY_SRC | COPY_DST });
          if (asksForRoom) device.popErrorScope().then((shortage) => shortage && reportError(shortage));
          if (data) device.queue.writeBuffer(buffer, 0, data);
          return buffer;
        },
        free: (buffer) => buffer.destroy(),
        read: (buffer) => webgpu.read(buffer, Float32Array),
        wait: () => webgpu.device.queue.onSubmittedWorkDone(),
      }),
    );
  return { ours: { kernelgraph }, references: { [HAND]: handWritten(true), unchecked: handWritten(false) } };
};

export const START_UP_FEATURES = [
  feature('init', 'make a runtime, read 4 bytes from it, and dispose of it', [1], () => ({
    freshPage: true,
    ours: { kernelgraph: starting(startOurs) },
    references: { [HAND]: starting(startByHand) },
  })),
  feature('compile', "from a new kernel's source to its result, by its statements", [1, 31, 307], compiling),
  feature(
    'buffer-zeros',
    'make and dispose of a buffer of f32',
    LENGTHS,
    allocating(() => undefined),
  ),
  feature('buffer-data', 'make a buffer from f32, and dispose of it', LENGTHS, allocating(ramp)),
];
