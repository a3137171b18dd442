import { copy, type Buffer, type Runtime } from 'kernelgraph';

/** A canvas for the page. Pixels are drawn off the page and handed over, so that they can be saved after their frame. */
export class Screen {
  readonly canvas = document.createElement('canvas');
  readonly #offscreen = new OffscreenCanvas(1, 1);

  async show(gpu: Runtime, pixels: Buffer): Promise<void> {
    const [width, height] = pixels.shape;
    if (Math.max(width, height) > gpu.device.limits.maxTextureDimension2D) {
      const bytes = new Uint8ClampedArray(((await pixels.read()) as Uint32Array<ArrayBuffer>).buffer);
      return this.#take(await createImageBitmap(new ImageData(bytes, width, height)));
    }
    const event = gpu.submit(copy(pixels, this.#offscreen));
    gpu.flush();
    this.#take(this.#offscreen.transferToImageBitmap());
    await event.done;
  }

  #take(bitmap: ImageBitmap): void {
    const { canvas } = this;
    const { width, height } = bitmap;
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    canvas.getContext('bitmaprenderer')!.transferFromImageBitmap(bitmap);
  }
}
