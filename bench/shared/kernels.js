import { mapValuesAsync, times } from '../harness/data.js';

/** Compiles kernelgraph kernels by name. Each becomes a function from its arguments to a command over `range`. */
export const kernelsOver = (gpu, range, sources) =>
  mapValuesAsync(sources, async (source) => {
    const kernel = await gpu.kernel(source);
    return (args) => kernel(args, { range });
  });

/** `count` calls of `sweep(source, next)` between two buffers. An even count leaves the result in `first`. */
export const pingPong = (count, first, second, sweep) =>
  times(count, (index) => (index % 2 === 0 ? sweep(first, second) : sweep(second, first)));
