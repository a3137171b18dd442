// Work that the GPU and the host take turns at: the GPU adds 1 to each element, and the host doubles the first.
import { hostTask } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { byHand } from '../contenders/webgpu.js';
import { mapValues } from '../harness/data.js';
import { feature, HAND } from './feature.js';
import { ramp, sampled } from './host.js';

const LENGTHS = [1, 300_007, 3_000_017];

const BODY = 'x[i] += 1;';

function onHost(data) {
  data[0] *= 2;
}

const handWritten = (length) =>
  byHand(async (webgpu) => {
    const x = webgpu.buffer(ramp(length));
    const dispatch = (await webgpu.kernel({ writes: { x: 'f32' }, range: [length], body: BODY }))({ x });
    const read = webgpu.reader(x);
    async function run() {
      webgpu.submit([dispatch]);
      const data = new Float32Array(await read());
      onHost(data);
      webgpu.device.queue.writeBuffer(x, 0, data);
    }
    return { ...webgpu.reading(x), run, result: async () => sampled(await webgpu.read(x, Float32Array)) };
  });

/** Each of `ways` takes `{ x, data, step }` with the kit, and gives one turn. */
const roundTrip = (name, work, ways, memory = 'device') =>
  feature(name, work, LENGTHS, (length) => {
    const contender = (way) =>
      withKernelgraph(async (kit) => {
        const kernel = await kit.gpu.kernel(`@kernel fn add(@index i: u32, x: array<f32>) { ${BODY} }`);
        const data = ramp(length);
        const x = kit.buffer(data, { memory });
        const run = await way({ ...kit, x, data, step: () => kernel({ x }, { range: length }) });
        return { ...kit.reading(x), run, result: async () => sampled(await x.read()) };
      });
    return { ours: mapValues(ways, contender), references: { [HAND]: handWritten(length) } };
  });

export const ROUND_TRIP_FEATURES = [
  // Nothing waits for a task's write, as nothing does by hand. The queue keeps the order.
  roundTrip('host-task', 'a kernel, then a host task', {
    eager:
      ({ gpu, x, step }) =>
      () => {
        gpu.submit(step());
        gpu.submit(hostTask(onHost, { writes: [x] }));
      },
    async graph({ gpu, x, step, replay }) {
      const { exec } = await replay([step(), hostTask(onHost, { writes: [x] })], x);
      return () => void gpu.submit(exec);
    },
  }),
  roundTrip('map', 'a kernel, then a change through map', {
    eager:
      ({ gpu, x, step }) =>
      async () => {
        gpu.submit(step());
        onHost(await x.map());
      },
  }),
  roundTrip(
    'host-memory',
    'a kernel on host memory, then a change to it',
    {
      eager:
        ({ gpu, data, step }) =>
        async () => {
          await gpu.submit(step()).done;
          onHost(data);
        },
    },
    'host',
  ),
];
