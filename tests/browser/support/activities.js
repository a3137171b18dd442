// The kinds of work that a fault may strike. Each takes a runtime and prepares, then gives the function that does the
// work and checks its result.

import { copy, fill, hostTask, reduce, scan } from 'kernelgraph';
import { drawnCanvas } from './calls.js';
import { WIDE } from './data.js';
import { expectContents, expectElements } from './expect.js';
import { ADD_VALUE } from './kernels.js';
import { canvasOf, rgba } from './pixels.js';

const LARGE = 2 ** 22;

/** `total` becomes the sum of `length` twos, through a temp. */
function summing(gpu, length) {
  const [graph, total] = [gpu.graph(), gpu.buffer('i32', 1)];
  const temp = graph.temp('i32', length);
  graph.add(fill(temp, 2));
  graph.add(reduce('add', temp, total));
  return { graph, total };
}

/** Waits for the event and reads together, so that both are pending when the fault comes. */
const both = (event, ...checks) => allSettle([event.done, expectContents(...checks)]);

/** As `Promise.all`, but it waits for those that come after a failure too. */
async function allSettle(promises) {
  await Promise.allSettled(promises);
  await Promise.all(promises);
}

export const ACTIVITIES = {
  // First, so that all the others wait behind it when they are started together.
  'a host task, and work behind it'(gpu) {
    const [x, y] = [gpu.buffer('i32', 2), gpu.buffer('i32', 2)];
    const task = async (array) => {
      await new Promise((resolve) => setTimeout(resolve));
      array[0]++;
    };
    return () => {
      x.write([1, 1]);
      const { done } = gpu.submit(hostTask(task, { writes: [x] }));
      return allSettle([done, both(gpu.submit(copy(x, y)), [y, [2, 1]]), gpu.finish()]);
    };
  },

  'compiling a kernel and a shader': (gpu) => () =>
    allSettle([gpu.kernel(ADD_VALUE), gpu.shader('@compute @workgroup_size(1) fn main() {}')]),

  'finalizing and replaying'(gpu) {
    const { graph, total } = summing(gpu, WIDE);
    return async () => {
      using executable = await graph.finalize({ optimize: false });
      await both(gpu.submit(executable), [total, [2 * WIDE]]);
    };
  },

  async 'an update that compiles'(gpu) {
    const executable = await summing(gpu, 1).graph.finalize({ optimize: false });
    const { graph, total } = summing(gpu, WIDE);
    return () => {
      executable.update(graph);
      return both(gpu.submit(executable), [total, [2 * WIDE]]);
    };
  },

  'an eager command with scratch memory'(gpu) {
    const [ones, sums] = [gpu.buffer(new Int32Array(WIDE).fill(1)), gpu.buffer('i32', WIDE)];
    return () => both(gpu.submit(scan('add', ones, sums)), [sums, (i) => i + 1]);
  },

  'making, writing and reading a buffer': (gpu) => async () => {
    using x = gpu.buffer('i32', 2);
    x.write([3, 4]);
    await allSettle([expectContents([x, [3, 4]]), gpu.finish()]);
  },

  'writing and reading a region'(gpu) {
    const column = gpu.buffer('i32', [2, 2]).region([1, 0], [1, 2]);
    return () => (column.write([3, 4]), expectContents([column, [3, 4]]));
  },

  'a large upload': (gpu) => async () => {
    using x = gpu.buffer(new Int32Array(LARGE).fill(7));
    await expectContents([x.slice(0, 2), 7], [x.slice(LARGE - 2), 7]);
  },

  'a mapping'(gpu) {
    const x = gpu.buffer('i32', 2);
    return async () => {
      x.write([1, 2]);
      (await x.map())[0] = 5;
      await expectContents([x, [5, 2]]);
    };
  },

  'work on host memory'(gpu) {
    const mine = new Int32Array(2);
    const x = gpu.buffer(mine, { memory: 'host' });
    return async () => {
      mine.fill(0);
      await gpu.submit(fill(x, 6)).done;
      expectElements(mine, 6);
    };
  },

  async 'a profile'(gpu) {
    const { graph, total } = summing(gpu, 1);
    const executable = await graph.finalize();
    return () => allSettle([executable.profile(), expectContents([total, [2]])]);
  },

  'writing and showing an image'(gpu) {
    const image = gpu.buffer('u32', [2, 2]);
    return () => {
      image.write(drawnCanvas());
      return both(gpu.submit(copy(image, canvasOf(2, 2))), [image, rgba(0, 0, 0)]);
    };
  },
};
