// Runs a compute shader on WebGPU alone, as a reference that shares nothing with the package.

/** With every feature that a test shader may enable. */
export async function bareDevice() {
  const adapter = await navigator.gpu.requestAdapter();
  const requiredFeatures = ['shader-f16', 'subgroups'].filter((feature) => adapter.features.has(feature));
  return adapter.requestDevice({ requiredFeatures });
}

/** Gives the pipeline, or else the browser's reason as `refusal`. */
export async function compileBare(device, code) {
  device.pushErrorScope('validation');
  const module = device.createShaderModule({ code });
  const pipeline = device.createComputePipeline({ layout: 'auto', compute: { module } });
  const error = await device.popErrorScope();
  return error ? { refusal: error.message } : { pipeline };
}

/** Runs one workgroup. Each `Int32Array` is bound at its position in group 0, and the first is read back. */
export async function runBare(device, pipeline, arrays) {
  const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const buffers = arrays.map((array) => {
    const buffer = device.createBuffer({ size: array.byteLength, usage: STORAGE | COPY_SRC | COPY_DST });
    device.queue.writeBuffer(buffer, 0, array);
    return buffer;
  });
  const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
  const result = device.createBuffer({ size: buffers[0].size, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  pass.dispatchWorkgroups(1);
  pass.end();
  encoder.copyBufferToBuffer(buffers[0], 0, result, 0, result.size);
  device.queue.submit([encoder.finish()]);
  await result.mapAsync(GPUMapMode.READ);
  return new Int32Array(result.getMappedRange().slice());
}
