import { withKernelgraph } from '../contenders/kernelgraph.js';
import { byHand } from '../contenders/webgpu.js';
import { grouped, joined, readAll } from '../harness/data.js';
import { fasterThan } from '../harness/targets.js';
import { chainOf, commandMaker, dispatchMaker, runOnCpu, TOLERANCE } from '../shared/pointwise.js';

// Every 37th and the last: reading all the buffers would take longer than timing them.
const checked = (list) => list.filter((_, index) => index % 37 === 0 || index === list.length - 1);

const readChecked = (buffers, read) => readAll(checked(buffers), read);

export function fanOutRows(settings) {
  const { start, steps } = chainOf(settings);
  const row = {
    name: 'fan-out',
    work: `${grouped(steps.length)} independent kernels, each on its own ${grouped(start.length)} f32`,
    expected: () => joined(checked(steps).map((step) => runOnCpu(start, [step]))),
    tolerance: TOLERANCE,
    contenders: {
      kernelgraph: withKernelgraph(async ({ gpu, buffer, replay }) => {
        const buffers = steps.map(() => buffer(start));
        const command = await commandMaker(gpu, steps);
        const commands = steps.map((step, index) => command(step, buffers[index]));
        const result = () => readChecked(buffers, (values) => values.read());
        return { ...(await replay(commands, buffers.at(-1))), result };
      }),
      careful: byHand(async (webgpu) => {
        const buffers = steps.map(() => webgpu.buffer(start));
        const { dispatchesOn } = await dispatchMaker(webgpu, steps, start.length);
        const dispatches = dispatchesOn((index) => buffers[index]);
        const result = () => readChecked(buffers, (values) => webgpu.read(values, Float32Array));
        return { ...webgpu.replay(dispatches, buffers.at(-1)), result };
      }),
    },
    targets: [fasterThan('careful', 4)],
  };
  return [row];
}
