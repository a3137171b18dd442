// The pictures that the package can draw by itself, with no trip through the CPU.

import { copy, type Buffer, type Runtime } from 'kernelgraph';
import type { DocView } from '../document/schema.js';

export interface Drawing {
  readonly canvas: HTMLCanvasElement;
  readonly width: number;
  readonly height: number;
  /** The values of black and white, if it is grey. */
  readonly greys?: { readonly min: number; readonly max: number };
}

/** No floats, as the package would draw NaN as some grey. */
const GREY_TYPES: readonly unknown[] = ['i32', 'u16', 'i16', 'u8', 'i8'];
/** The package works in f32, which has every whole number up to this. */
const MAX_GREY_LIMIT = 2 ** 24;

/** Pictures are drawn off the page and handed over, so that they can still be read after their frame has been shown. */
const canvases = new WeakMap<DocView, readonly [OffscreenCanvas, HTMLCanvasElement]>();

/** An automatic scale needs the values. */
function greysOf({ type }: Buffer, { min = NaN, max = NaN }: DocView): Drawing['greys'] {
  const isExact = Math.fround(min) < Math.fround(max) && Math.max(-min, max) <= MAX_GREY_LIMIT;
  return GREY_TYPES.includes(type) && isExact ? { min, max } : undefined;
}

/** Gives nothing for a view that has to be made from the buffer's contents. */
export function draw(gpu: Runtime, buffer: Buffer, view: DocView): Promise<Drawing> | undefined {
  const { shape } = buffer;
  const fits = shape.every((side) => side > 0 && side <= gpu.device.limits.maxTextureDimension2D);
  const greys = greysOf(buffer, view);
  if (view.kind !== 'image' || shape.length !== 2 || !fits || !(greys ?? buffer.type === 'u32'))
    return undefined;
  const [width, height] = shape;
  if (!canvases.has(view))
    canvases.set(view, [new OffscreenCanvas(width, height), document.createElement('canvas')]);
  const [offscreen, canvas] = canvases.get(view)!;
  const event = gpu.submit(copy(buffer, offscreen, greys));
  gpu.flush();
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext('bitmaprenderer')!.transferFromImageBitmap(offscreen.transferToImageBitmap());
  return event.done.then(() => ({ canvas, width, height, greys }));
}
