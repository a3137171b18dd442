/** Runs in the page, before its own scripts. */
export function countGpuCalls() {
  globalThis.gpuCalls = {};
  globalThis.largestRead = 0;
  const { mapAsync } = globalThis.GPUBuffer.prototype;
  globalThis.GPUBuffer.prototype.mapAsync = function (mode, offset, size) {
    if (mode === globalThis.GPUMapMode.READ)
      globalThis.largestRead = Math.max(globalThis.largestRead, size ?? this.size);
    return mapAsync.call(this, mode, offset, size);
  };
  for (const [owner, method] of [
    [globalThis.GPUBuffer, 'mapAsync'],
    [globalThis.GPUDevice, 'createBuffer'],
    [globalThis.GPUDevice, 'createComputePipeline'],
    [globalThis.GPUDevice, 'createComputePipelineAsync'],
    [globalThis.GPUDevice, 'createShaderModule'],
    [globalThis.GPUQueue, 'submit'],
  ]) {
    const original = owner.prototype[method];
    owner.prototype[method] = function (...args) {
      globalThis.gpuCalls[method] = (globalThis.gpuCalls[method] ?? 0) + 1;
      return original.apply(this, args);
    };
  }
}
