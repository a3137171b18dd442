import { fill, hostTask } from 'kernelgraph';
import { expectContents, expectElements, expectThrow } from './support/expect.js';
import { canvasOf, rgba, testCard } from './support/pixels.js';
import { buffer, gpu } from './support/runtime.js';

const imageDataOf = (pixels, width) => new ImageData(new Uint8ClampedArray(pixels.buffer), width);

function painted(canvas, pixels) {
  canvas.getContext('2d').putImageData(imageDataOf(pixels, canvas.width), 0, 0);
  return canvas;
}

const SOURCES = {
  'an ImageBitmap': (pixels, width) => createImageBitmap(imageDataOf(pixels, width)),
  'a canvas': (pixels, width, height) => painted(canvasOf(width, height), pixels),
  'an OffscreenCanvas': (pixels, width, height) => painted(new OffscreenCanvas(width, height), pixels),
  'a VideoFrame': (pixels, width, height) =>
    new VideoFrame(painted(canvasOf(width, height), pixels), { timestamp: 0 }),
};

describe('write from an image', () => {
  for (const [name, make] of Object.entries(SOURCES)) {
    it(`takes ${name} of any width, which may be closed at once`, async () => {
      const checks = [];
      for (const shape of [
        [1, 1],
        [5, 3],
        [64, 2],
        [65, 7],
      ]) {
        const pixels = testCard(...shape, 9);
        const [image, to] = [await make(pixels, ...shape), buffer('u32', shape)];
        to.write(image);
        image.close?.();
        checks.push([to, pixels]);
      }
      await expectContents(...checks);
    });
  }

  it('gives colours that are not multiplied by their alpha', async () => {
    const pixels = Uint32Array.of(rgba(255, 0, 255, 51), rgba(0, 255, 0, 128));
    const to = buffer('u32', [2, 1]);
    to.write(painted(canvasOf(2, 1), pixels));
    await expectContents([to, pixels]);
  });

  it('writes only its region', async () => {
    const pixels = testCard(2, 2);
    const whole = buffer(new Uint32Array(12).fill(7), { shape: [4, 3] });
    whole.region([1, 1], [2, 2]).write(painted(canvasOf(2, 2), pixels));
    await expectContents([whole, [7, 7, 7, 7, 7, pixels[0], pixels[1], 7, 7, pixels[2], pixels[3], 7]]);
  });

  it('takes its turn behind a host task, with the image as it was at the call', async () => {
    const { promise: gate, resolve: open } = Promise.withResolvers();
    const [to, canvas] = [buffer('u32', [5, 3]), painted(canvasOf(5, 3), testCard(5, 3))];
    gpu.submit([hostTask(() => gate), fill(to, 7)]);
    const before = to.read();
    to.write(canvas);
    painted(canvas, testCard(5, 3, 100));
    open();
    expectElements(await before, 7);
    await expectContents([to, testCard(5, 3)]);
  });

  it('refuses misuse', async () => {
    const canvas = painted(canvasOf(5, 3), testCard(5, 3));
    expectThrow('range', () => buffer('u32', [3, 5]).write(canvas), 5, 3);
    expectThrow('range', () => buffer('u32', 15).write(canvas), 15);
    expectThrow('type', () => buffer('f32', [5, 3]).write(canvas), 'u32', 'f32');
    const [to, closed] = [buffer('u32', [5, 3]), await createImageBitmap(canvas)];
    closed.close();
    expectThrow('argument', () => to.write(closed), 'closed');
    gpu.record(() => void expectThrow('recording', () => to.write(canvas)));
  });
});
