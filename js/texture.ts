// The app's textures and samplers, as the wasm has them.

import { choice, isWebGpu, natural, optionalText, options } from './check.js';
import { Handled } from './handle.js';
import * as wasm from './wasm/kernelgraph.js';

/** A mip level, a layer or another view of a `GPUTexture`. */
export class Texture extends Handled {
  /** @internal */
  static readonly what = 'a texture';
  /** The extents of its first mip level. There is a third if it has a depth, or several layers. */
  readonly shape: readonly number[];

  /** @internal */
  constructor(
    readonly gpuTexture: GPUTexture,
    descriptor?: object,
  ) {
    const [handle, ...shape] = wasm.texture(gpuTexture, descriptor);
    super(handle);
    this.shape = Object.freeze(shape);
  }
}

class Opaque extends Handled {}

/** What has texels of its own. */
export type AnyTexture = GPUTexture | Texture;

/** What a parameter of a texture or sampler type takes. */
export type Bindable = AnyTexture | GPUSampler | GPUExternalTexture;

/** The wasm holds each object for as long as its wrapper lives, so this must not hold the wrapper. */
const wrappers = new WeakMap<object, WeakRef<Handled>>();

/** @internal */
export function isBindable(value: unknown): value is Bindable {
  return value instanceof Texture || isWebGpu(value, 'GPUTexture', 'GPUSampler', 'GPUExternalTexture');
}

/** @internal The same object gets the same wrapper, so that a command which comes again is known. */
export function wrapperOf(given: Bindable): Handled {
  if (given instanceof Texture) return given;
  let wrapper = wrappers.get(given)?.deref();
  if (!wrapper) {
    wrapper = isWebGpu(given, 'GPUTexture')
      ? new Texture(given as GPUTexture)
      : new Opaque(wasm.opaque_texture(given, isWebGpu(given, 'GPUSampler')));
    wrappers.set(given, new WeakRef(wrapper));
  }
  return wrapper;
}

const COUNTS = ['baseMipLevel', 'mipLevelCount', 'baseArrayLayer', 'arrayLayerCount'] as const;

/** The members of a `GPUTextureViewDescriptor` that say which texels a kernel sees. */
export type ViewOptions = Pick<
  GPUTextureViewDescriptor,
  'format' | 'dimension' | 'aspect' | (typeof COUNTS)[number]
>;

/** @internal */
export function checkedView(given: unknown): object {
  const view = { ...options(given, 'format', 'dimension', 'aspect', ...COUNTS) };
  optionalText('format', view.format);
  optionalText('dimension', view.dimension);
  choice('aspect', view.aspect, ['all', 'depth-only', 'stencil-only'], 'all');
  for (const name of COUNTS) if (view[name] !== undefined) natural(name, view[name]);
  return view;
}
