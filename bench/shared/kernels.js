/** Compiles an object's values side by side, and gives the results under the same names. */
export async function compileAll(sources, compile) {
  const entries = Object.entries(sources).map(async ([name, source]) => [name, await compile(source)]);
  return Object.fromEntries(await Promise.all(entries));
}

/** Compiles kernelgraph kernels by name. Each becomes a function from its arguments to a command over `range`. */
export const kernelsOver = (gpu, range, sources) =>
  compileAll(sources, async (source) => {
    const kernel = await gpu.kernel(source);
    return (args) => kernel(args, { range });
  });
