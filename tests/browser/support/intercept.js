/** Runs `action` while `wrap(original, args, method)` stands in for each named method of `prototype`. */
export async function intercepting(prototype, methods, wrap, action) {
  const originals = methods.map((method) => [method, prototype[method]]);
  for (const [method, original] of originals) {
    prototype[method] = function (...args) {
      return wrap(original.bind(this), args, method);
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

const CLASHING_USAGES = GPUBufferUsage.MAP_READ | GPUBufferUsage.MAP_WRITE;

/**
 * Runs `action` on a GPU that has no room for the buffers that `isRefused` picks by their descriptors. As in a real
 * shortage, each is an invalid buffer, and the innermost scope for such errors hears of it.
 */
export function withoutRoom(device, isRefused, action) {
  const scopes = [];
  const methods = {
    pushErrorScope: (original, [filter]) => (scopes.push({ filter }), original(filter)),
    popErrorScope(original) {
      const { error } = scopes.pop();
      return original().then((real) => error ?? real);
    },
    createBuffer(original, [descriptor]) {
      if (!isRefused(descriptor)) return original(descriptor);
      const scope = scopes.findLast(({ filter }) => filter === 'out-of-memory') ?? {};
      scope.error = new GPUOutOfMemoryError('out of memory');
      device.pushErrorScope('validation');
      const invalid = original({ ...descriptor, usage: descriptor.usage | CLASHING_USAGES });
      device.popErrorScope();
      return invalid;
    },
  };
  const wrap = (original, args, method) => methods[method](original, args);
  return intercepting(GPUDevice.prototype, Object.keys(methods), wrap, action);
}
