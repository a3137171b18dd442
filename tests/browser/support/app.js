// Stands for an app that has a device, buffers and textures of its own.

import { forThisTest, gpu } from './runtime.js';

const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;

function destroyedAfterTest(resource) {
  forThisTest({ dispose: () => resource.destroy() });
  return resource;
}

export function appBuffer(data, usage = STORAGE | COPY_SRC | COPY_DST, device = gpu.device) {
  const made = device.createBuffer({ size: data.byteLength, usage, mappedAtCreation: true, label: 'theirs' });
  new data.constructor(made.getMappedRange()).set(data);
  made.unmap();
  return destroyedAfterTest(made);
}

/** It has every usage but that of an attachment, unless `more` says otherwise. */
export function appTexture(format, size, more, device = gpu.device) {
  const { TEXTURE_BINDING, STORAGE_BINDING, COPY_SRC, COPY_DST } = GPUTextureUsage;
  const usage = TEXTURE_BINDING | STORAGE_BINDING | COPY_SRC | COPY_DST;
  return destroyedAfterTest(device.createTexture({ format, size, usage, label: 'picture', ...more }));
}

/** Reads with WebGPU alone. */
export async function contentsOf(buffer, Numbers = Int32Array, device = gpu.device) {
  const staging = device.createBuffer({ size: buffer.size, usage: GPUBufferUsage.MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  return [...new Numbers(staging.getMappedRange())];
}

/** What the app's own error handling hears while `action` runs. */
export async function errorsHeard(device, action) {
  device.pushErrorScope('validation');
  await action();
  const error = await device.popErrorScope();
  return error ? [error.message] : [];
}
