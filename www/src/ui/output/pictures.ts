// Contents as pixels.

import { interpolateInferno } from 'd3-scale-chromatic';
import type { DocView } from '../../document/schema.js';
import { columnOf, gridOf, type Contents } from '../../engine/contents.js';

interface Picture {
  readonly image: ImageData;
  /** The values at the two ends of the colours, or of the axes. */
  readonly bounds?: readonly [number, number];
}

const MAX_SIDE = 16_384;
const POINTS_SIDE = 512;
const OPAQUE = 0xff000000;

/** From `#rrggbb` to RGBA8 with red lowest. */
const toPixel = (hex: string): number =>
  OPAQUE | parseInt(hex.slice(5, 7) + hex.slice(3, 5) + hex.slice(1, 3), 16);
const ramp = (pixelAt: (level: number) => number): Uint32Array =>
  Uint32Array.from({ length: 256 }, (_, level) => pixelAt(level));

export const HEAT_GRADIENT = `linear-gradient(to right, ${Array.from({ length: 9 }, (_, stop) => interpolateInferno(stop / 8)).join()})`;
const HEAT = ramp((level) => toPixel(interpolateInferno(level / 255)));
const GREY = ramp((level) => OPAQUE | (level * 0x010101));

function blank(width: number, height: number): [ImageData, Uint32Array] {
  if (Math.max(width, height) > MAX_SIDE) throw new Error(`A picture may be ${MAX_SIDE} pixels a side.`);
  const image = new ImageData(width, height);
  return [image, new Uint32Array(image.data.buffer)];
}

function boundsOf({ min, max }: DocView, ...series: ArrayLike<number>[]): [number, number] {
  if (min !== undefined && max !== undefined) return [min, max];
  let [least, most] = [Infinity, -Infinity];
  for (const values of series) {
    for (let at = 0; at < values.length; at++) {
      const value = values[at];
      if (value < least && value > -Infinity) least = value;
      if (value > most && value < Infinity) most = value;
    }
  }
  return least > most ? [min ?? 0, max ?? 1] : [min ?? least, max ?? most];
}

/** A buffer of one dimension is folded into a square. */
function planeOf({ shape: [width, height] }: Contents): [number, number] {
  if (height !== undefined) return [width, height];
  const side = Math.ceil(Math.sqrt(width));
  return [side, Math.ceil(width / side)];
}

/** One number for each element of the slice: its own, or a vector's length. */
function magnitudes({ values, lanes }: Contents, area: number, slice: number): ArrayLike<number> {
  if (values instanceof Float32Array && lanes.length === 1)
    return values.subarray(slice * area, (slice + 1) * area);
  const numbers = new Float64Array(Math.min(area, values.length / lanes.length));
  for (let element = 0; element < numbers.length; element++) {
    const first = (slice * area + element) * lanes.length;
    let squares = 0;
    for (let lane = 0; lane < lanes.length; lane++) squares += Number(values[first + lane]) ** 2;
    numbers[element] = lanes.length === 1 ? Number(values[first]) : Math.sqrt(squares);
  }
  return numbers;
}

function shade(contents: Contents, view: DocView, slice: number, colors: Uint32Array): Picture {
  const [image, pixels] = blank(...planeOf(contents));
  const numbers = magnitudes(contents, pixels.length, slice);
  const [low, high] = boundsOf(view, numbers);
  const scale = 255 / (high - low || 1);
  for (let element = 0; element < numbers.length; element++) {
    const level = (numbers[element] - low) * scale;
    // NaN stays clear.
    if (!Number.isNaN(level))
      pixels[element] = colors[level <= 0 ? 0 : level >= 255 ? 255 : (level + 0.5) | 0];
  }
  return { image, bounds: [low, high] };
}

/** A `u32` is RGBA8, a vector of three or four is a colour from 0 to 1, and anything else is grey. */
function image(contents: Contents, view: DocView, slice: number): Picture {
  const { values, lanes } = contents;
  const isPacked = values instanceof Uint32Array && lanes.length === 1;
  if (!isPacked && lanes.length < 3) return shade(contents, view, slice, GREY);
  const [picture, pixels] = blank(...planeOf(contents));
  const first = slice * pixels.length;
  if (isPacked) pixels.set(values.subarray(first, first + pixels.length));
  else {
    for (let pixel = 0; pixel < pixels.length; pixel++) {
      pixels[pixel] = OPAQUE;
      for (let channel = 0; channel < 3; channel++) {
        picture.data[4 * pixel + channel] = 255 * Number(values[(first + pixel) * lanes.length + channel]);
      }
    }
  }
  return { image: picture };
}

/** The first two columns are x and y, with y downward as in the other pictures. Overlaps grow brighter. */
function points(contents: Contents, view: DocView): Picture {
  const grid = gridOf(contents);
  if (grid.columns.length < 2)
    throw new Error('Points need x and y: a buffer of vectors, or of two columns.');
  const [xs, ys] = [0, 1].map((column) => columnOf(contents, grid, column));
  const bounds = boundsOf(view, xs, ys);
  const place = (value: number): number =>
    Math.floor(((value - bounds[0]) / (bounds[1] - bounds[0] || 1)) * (POINTS_SIDE - 3));
  const [picture, pixels] = blank(POINTS_SIDE, POINTS_SIDE);
  const hits = new Uint8ClampedArray(pixels.length);
  pixels.fill(HEAT[0]);
  xs.forEach((value, point) => {
    const [x, y] = [place(value), place(ys[point])];
    if (!(Math.min(x, y) >= 0 && Math.max(x, y) <= POINTS_SIDE - 3)) return;
    for (let dot = 0; dot < 9; dot++) {
      const pixel = (y + Math.floor(dot / 3)) * POINTS_SIDE + x + (dot % 3);
      pixels[pixel] = HEAT[Math.min(255, 150 + 35 * ++hits[pixel])];
    }
  });
  return { image: picture, bounds };
}

export const PAINTERS = {
  heatmap: (contents: Contents, view: DocView, slice: number) => shade(contents, view, slice, HEAT),
  image,
  points,
};
