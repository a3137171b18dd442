// The pictures that the package can draw by itself, with no trip through the CPU.

import { copy, type Buffer, type Runtime } from 'kernelgraph';
import type { DocView } from '../document/schema.js';

export interface Drawing {
  readonly canvas: HTMLCanvasElement;
  readonly width: number;
  readonly height: number;
}

const GREY_TYPES: readonly unknown[] = ['f32', 'f16', 'i32', 'u16', 'i16', 'u8', 'i8'];

/** Pictures are drawn off the page and handed over, so that they can still be read after their frame has been shown. */
const canvases = new WeakMap<DocView, readonly [OffscreenCanvas, HTMLCanvasElement]>();

/** An automatic scale needs the values. */
function scaleOf(
  { type }: Buffer,
  { min = NaN, max = NaN }: DocView,
): Pick<DocView, 'min' | 'max'> | undefined {
  if (type === 'u32') return {};
  const span = Math.fround(max) - Math.fround(min);
  return GREY_TYPES.includes(type) && span > 0 && span < Infinity ? { min, max } : undefined;
}

/** Gives nothing for a view that has to be made from the buffer's contents. */
export function draw(gpu: Runtime, buffer: Buffer, view: DocView): Promise<Drawing> | undefined {
  const { shape } = buffer;
  const fits = shape.every((side) => side > 0 && side <= gpu.device.limits.maxTextureDimension2D);
  const scale = view.kind === 'image' && shape.length === 2 && fits && scaleOf(buffer, view);
  if (!scale) return undefined;
  const [width, height] = shape;
  if (!canvases.has(view))
    canvases.set(view, [new OffscreenCanvas(width, height), document.createElement('canvas')]);
  const [offscreen, canvas] = canvases.get(view)!;
  const event = gpu.submit(copy(buffer, offscreen, scale));
  gpu.flush();
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext('bitmaprenderer')!.transferFromImageBitmap(offscreen.transferToImageBitmap());
  return event.done.then(() => ({ canvas, width, height }));
}
