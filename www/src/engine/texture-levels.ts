import type { ElementType, Runtime, Texture } from 'kernelgraph';
import { TEXEL_TYPES } from '../document/textures.js';
import type { Build } from './build.js';

/** What one `copy` can take of a texture. */
interface Level {
  readonly view: Texture;
  /** Of the size of a texel. */
  readonly type: ElementType;
}

/** Every mip level of every texture of the build. */
export function textureLevels(gpu: Runtime, { doc, textures }: Build): Level[] {
  return (doc.textures ?? []).flatMap(({ name, format, levels = 1 }) =>
    Array.from({ length: levels }, (_, baseMipLevel) => ({
      view: gpu.texture(textures[name], { baseMipLevel, mipLevelCount: 1 }),
      type: TEXEL_TYPES[format],
    })),
  );
}
