// A pixel is one u32, as in a buffer: RGBA8 with red lowest.

export const rgba = (red, green, blue, alpha = 255) =>
  (red | (green << 8) | (blue << 16) | (alpha << 24)) >>> 0;

export const canvasOf = (width, height) => Object.assign(document.createElement('canvas'), { width, height });

/** What a canvas of any kind shows. */
export function pixelsOf(canvas) {
  const { width, height } = canvas;
  const context = canvasOf(width, height).getContext('2d');
  context.drawImage(canvas, 0, 0);
  return new Uint32Array(context.getImageData(0, 0, width, height).data.buffer);
}

/** Opaque pixels that differ in every channel along both axes. */
export const testCard = (width, height, blue = 0) =>
  Uint32Array.from({ length: width * height }, (_, i) => {
    const [x, y] = [i % width, Math.floor(i / width)];
    return rgba((3 * x) & 255, (40 * y) & 255, (blue + x + y) & 255);
  });
