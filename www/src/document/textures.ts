// The textures and samplers that a document can hold. They keep to WebGPU's default limits.

import { grouped, LIMITS } from './limits.js';
import { product } from './lookup.js';

/** The formats that every device can both load and store, each with an element type of a texel's size. */
export const TEXEL_TYPES = {
  rgba8unorm: 'u32',
  rgba8snorm: 'u32',
  rgba8uint: 'u32',
  rgba8sint: 'u32',
  rgba16float: 'vec2u',
  rgba16uint: 'vec2u',
  rgba16sint: 'vec2u',
  r32float: 'f32',
  r32uint: 'u32',
  r32sint: 'i32',
  rg32float: 'vec2f',
  rg32uint: 'vec2u',
  rg32sint: 'vec2i',
  rgba32float: 'vec4f',
  rgba32uint: 'vec4u',
  rgba32sint: 'vec4i',
} as const;

export const TEXTURE_FORMATS = Object.keys(TEXEL_TYPES) as (keyof typeof TEXEL_TYPES)[];
export const DIMENSIONS = ['2d', '3d'] as const;
export const FILTERS = ['nearest', 'linear'] as const;
export const ADDRESS_MODES = ['clamp-to-edge', 'repeat', 'mirror-repeat'] as const;

/** A 2-D texture's third extent counts its layers. */
const MAX_EXTENTS = { '2d': [8192, 8192, 256], '3d': [2048, 2048, 2048] };

/** Throws what WebGPU would only log. */
export function checkTextureSize(extents: readonly number[], dimension: '2d' | '3d', levels: number): void {
  const most = MAX_EXTENTS[dimension];
  if (extents.some((extent, axis) => extent < 1 || extent > most[axis]))
    throw new Error(`A ${dimension} texture's shape is from 1, 1, 1 to ${most.join(', ')}.`);
  if (product(extents) > LIMITS.bufferElements)
    throw new Error(`A texture may have ${grouped(LIMITS.bufferElements)} texels; make its shape smaller.`);
  const longest = Math.max(...(dimension === '3d' ? extents : extents.slice(0, 2)));
  const mostLevels = 32 - Math.clz32(longest);
  if (levels > mostLevels)
    throw new Error(`The levels of a texture of this shape are at most ${mostLevels}.`);
}
