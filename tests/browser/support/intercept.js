/** Runs `action` while `wrap(original, args)` stands in for each named method of `prototype`. */
export async function intercepting(prototype, methods, wrap, action) {
  const originals = methods.map((method) => [method, prototype[method]]);
  for (const [method, original] of originals) {
    prototype[method] = function (...args) {
      return wrap(original.bind(this), args);
    };
  }
  try {
    return await action();
  } finally {
    Object.assign(prototype, Object.fromEntries(originals));
  }
}

export async function countCalls(prototype, methods, action) {
  let calls = 0;
  const count = (original, args) => {
    calls++;
    return original(...args);
  };
  await intercepting(prototype, methods, count, action);
  return calls;
}

const PIPELINE_MAKERS = ['createComputePipeline', 'createComputePipelineAsync'];

export const countCompiles = (action) => countCalls(GPUDevice.prototype, PIPELINE_MAKERS, action);

/** Runs `action` on a GPU that makes no valid pipeline. Those made before still work. */
export function withBrokenPipelines(action) {
  const misname = (original, [descriptor]) =>
    original({ ...descriptor, compute: { ...descriptor.compute, entryPoint: 'noSuchEntry' } });
  return intercepting(GPUDevice.prototype, PIPELINE_MAKERS, misname, action);
}
