// An image file as the pixels of a buffer.

import { LIMITS } from '../document/limits.js';
import { checkSize } from '../document/text.js';
import { toBase64 } from './bytes.js';

export interface Size {
  readonly width: number;
  readonly height: number;
}

const SMALLER_SIDES = [2048, 1024, 512, 256];

export async function decodeImage(file: Blob): Promise<ImageBitmap> {
  checkSize(file.size);
  try {
    return await createImageBitmap(file);
  } catch (cause) {
    throw new Error('This browser cannot read the image. Save it as PNG or JPEG.', { cause });
  }
}

/** Largest first: the image's own size if that is within the limit, or else the most that is. */
export function sizesFor({ width, height }: Size): Size[] {
  const longSide = Math.max(width, height);
  const largest = Math.min(1, Math.sqrt(LIMITS.dataValues / (width * height)), LIMITS.pictureSide / longSide);
  // The margin keeps 511.99999 from becoming 511.
  const scaled = (side: number, factor: number): number => Math.max(1, Math.floor(side * factor + 1e-9));
  const smaller = SMALLER_SIDES.filter((side) => side < scaled(longSide, largest));
  return [largest, ...smaller.map((side) => side / longSide)].map((factor) => ({
    width: scaled(width, factor),
    height: scaled(height, factor),
  }));
}

export function drawScaled(
  image: ImageBitmap,
  context: CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D,
): void {
  context.imageSmoothingQuality = 'high';
  context.drawImage(image, 0, 0, context.canvas.width, context.canvas.height);
}

/** RGBA8, in base64. */
export async function pixelsOf(image: ImageBitmap, { width, height }: Size): Promise<string> {
  const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true })!;
  drawScaled(image, context);
  return toBase64(new Blob([context.getImageData(0, 0, width, height).data]));
}
