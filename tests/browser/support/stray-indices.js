// WGSL lets an index out of bounds end the thread, though no adapter that runs these tests does so. Here a device
// notes each such index into the runtime's own arrays, in a texture, as that takes none of its few storage buffers.

const BINDING = 99;
const DECLARATION = /var<\w+(?:, \w+)?> (kg_(?!g\d+_)\w+): array<.*?(?:, (\d+))?>;/g;
const CHECK = `
@group(0) @binding(${BINDING}) var kg_strayed: texture_storage_2d<r32uint, write>;
fn kg_checked(index: u32, length: u32) -> u32 {
  if (index >= length) { textureStore(kg_strayed, vec2(0), vec4(1u)); }
  return index;
}`;

function withChecks(code) {
  const lengths = new Map(
    [...code.matchAll(DECLARATION)].map(([, name, length]) => [name, length ?? `arrayLength(&${name})`]),
  );
  const open = [];
  function checkBracket(bracket, name) {
    if (bracket !== ']') open.push(lengths.get(name));
    if (bracket !== ']') return open.at(-1) ? `${bracket}kg_checked(u32(` : bracket;
    const length = open.pop();
    return length ? `), ${length})]` : bracket;
  }
  return code.replace(/(\w*)\[|\]/g, checkBracket) + CHECK;
}

/** Changes the descriptors that one device gets, and leaves its prototype for tests to intercept. */
function amend(device, method, change) {
  device[method] = (descriptor) => GPUDevice.prototype[method].call(device, change(descriptor));
}

/** The messages are those of the code as it was given, whose offsets the runtime knows. */
function createCheckedModule(device, { code }) {
  const create = (code) => GPUDevice.prototype.createShaderModule.call(device, { code });
  const module = create(code.includes('kg_table') ? withChecks(code) : code);
  module.getCompilationInfo = () => {
    device.pushErrorScope('validation');
    const original = create(code);
    device.popErrorScope();
    return original.getCompilationInfo();
  };
  return module;
}

const watched = new Map();

export function watchIndices(device) {
  const texture = device.createTexture({
    size: [1, 1],
    format: 'r32uint',
    usage: GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST,
  });
  const withEntry = (descriptor, entry) => ({
    ...descriptor,
    entries: [...descriptor.entries, { binding: BINDING, ...entry }],
  });
  const layoutEntry = { visibility: GPUShaderStage.COMPUTE, storageTexture: { format: 'r32uint' } };
  const resource = texture.createView();
  device.createShaderModule = (descriptor) => createCheckedModule(device, descriptor);
  // The runtime's own layouts are those that start with its table.
  const label = 'watched';
  amend(device, 'createBindGroupLayout', (descriptor) =>
    descriptor.entries[0]?.buffer?.hasDynamicOffset
      ? { ...withEntry(descriptor, layoutEntry), label }
      : descriptor,
  );
  amend(device, 'createBindGroup', (descriptor) =>
    descriptor.layout.label === label ? withEntry(descriptor, { resource }) : descriptor,
  );
  watched.set(device, texture);
  device.lost.then(() => watched.delete(device));
}

async function hasStrayedOn([device, texture]) {
  const buffer = device.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture }, { buffer }, [1, 1]);
  device.queue.submit([encoder.finish()]);
  device.queue.writeTexture({ texture }, new Uint32Array(1), {}, [1, 1]);
  try {
    await buffer.mapAsync(GPUMapMode.READ);
    return new Uint32Array(buffer.getMappedRange())[0] !== 0;
  } catch {
    // The test has ended the device.
    return false;
  } finally {
    buffer.destroy();
  }
}

/** Whether any index was out of bounds since the last call. */
export const hasStrayed = async () => (await Promise.all([...watched].map(hasStrayedOn))).includes(true);
