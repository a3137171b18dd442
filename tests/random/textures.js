// The textures that stand for a program's buffers inside an app.

export const FORMATS = { u32: 'r32uint', i32: 'r32sint', f32: 'r32float' };
const TEXELS = { u32: 'vec4u', i32: 'vec4i', f32: 'vec4f' };
const INDICES = ['u32', 'vec2u', 'vec3u'];
const AS_COORDINATES = ['vec3u(p, 0, 0)', 'vec3u(p, 0)', 'p'];

/** The kernels that `store` a buffer in a texture like this one, and `load` it back. */
export async function texelMovers(gpu, { type, shape }) {
  const header = `@kernel fn shift(@index p: ${INDICES[shape.length - 1]}, x: array<${type}>`;
  const at = AS_COORDINATES[shape.length - 1];
  const [store, load] = await Promise.all([
    gpu.kernel(
      `${header}, t: texture_storage_3d<${FORMATS[type]}, write>) { textureStore(t, ${at}, ${TEXELS[type]}(x[p])); }`,
    ),
    gpu.kernel(`${header}, t: texture_3d<${type}>) { x[p] = textureLoad(t, ${at}, 0).r; }`),
  ]);
  return { store, load };
}

export function makeTexture(device, { type, shape }) {
  const { TEXTURE_BINDING, STORAGE_BINDING, COPY_SRC, COPY_DST } = GPUTextureUsage;
  const usage = TEXTURE_BINDING | STORAGE_BINDING | COPY_SRC | COPY_DST;
  return device.createTexture({ size: shape, dimension: '3d', format: FORMATS[type], usage });
}
