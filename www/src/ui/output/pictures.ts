// Contents as pixels, one for each element.

import { interpolateInferno } from 'd3-scale-chromatic';
import type { Scalar } from '../../document/buffer-data.js';
import type { DocView } from '../../document/schema.js';
import type { Contents } from '../../engine/contents.js';
import { censusOf, isFiniteScalar, Scale, type Census } from './scale.js';

export interface Picture {
  readonly image: ImageData;
  readonly census: Census;
  /** Missing if the elements are colours themselves. */
  readonly scale?: Scale;
}

const MAX_SIDE = 16_384;
const OPAQUE = 0xff000000;

/** From `#rrggbb` to RGBA8 with red lowest. */
export const toPixel = (hex: string): number =>
  OPAQUE | parseInt(hex.slice(5, 7) + hex.slice(3, 5) + hex.slice(1, 3), 16);
const ramp = (pixelAt: (level: number) => number): Uint32Array =>
  Uint32Array.from({ length: 256 }, (_, level) => pixelAt(level));

export const HEAT = ramp((level) => toPixel(interpolateInferno(level / 255)));
const GREY = ramp((level) => OPAQUE | (level * 0x010101));
export const HEAT_STOPS = Array.from({ length: 9 }, (_, stop) => interpolateInferno(stop / 8));
export const GREY_STOPS = ['#000', '#fff'];

/** Far from every colour of both ramps. */
export const NOT_FINITE_COLOR = '#00e5ff';
const NOT_FINITE = toPixel(NOT_FINITE_COLOR);

export function blank(width: number, height: number): [ImageData, Uint32Array] {
  if (Math.max(width, height) > MAX_SIDE) throw new Error(`A picture may be ${MAX_SIDE} pixels a side.`);
  const image = new ImageData(width, height);
  return [image, new Uint32Array(image.data.buffer)];
}

/** A buffer of one dimension is folded into a square. */
function planeOf({ shape: [width, height] }: Contents): [number, number] {
  if (height !== undefined) return [width, height];
  const side = Math.ceil(Math.sqrt(width));
  return [side, Math.ceil(width / side)];
}

/** The scalars of the elements of one slice. */
function sliceOf({ values, lanes }: Contents, area: number, slice: number): ArrayLike<Scalar> {
  const first = slice * area * lanes.length;
  const end = first + area * lanes.length;
  return 'subarray' in values ? values.subarray(first, end) : values.slice(first, end);
}

function lengthsOf(scalars: ArrayLike<Scalar>, lanes: number): Float32Array {
  const lengths = new Float32Array(scalars.length / lanes);
  for (let element = 0; element < lengths.length; element++) {
    let squares = 0;
    for (let lane = 0; lane < lanes; lane++) squares += Number(scalars[element * lanes + lane]) ** 2;
    lengths[element] = Math.sqrt(squares);
  }
  return lengths;
}

function shade(contents: Contents, { min, max }: DocView, slice: number, colors: Uint32Array): Picture {
  const [image, pixels] = blank(...planeOf(contents));
  const scalars = sliceOf(contents, pixels.length, slice);
  const numbers = contents.lanes.length === 1 ? scalars : lengthsOf(scalars, contents.lanes.length);
  const census = censusOf([numbers]);
  const scale = new Scale(census, { min, max });
  const top = scale.isFlat ? 0 : 255;
  for (let element = 0; element < numbers.length; element++) {
    const value = numbers[element];
    const level = Math.min(1, Math.max(0, scale.place(value))) * top;
    pixels[element] = isFiniteScalar(value) ? colors[(level + 0.5) | 0] : NOT_FINITE;
  }
  return { image, census, scale };
}

function packedColors(contents: Contents, slice: number): Picture {
  const [image, pixels] = blank(...planeOf(contents));
  pixels.set(sliceOf(contents, pixels.length, slice) as Uint32Array);
  return { image, census: censusOf([]) };
}

function vectorColors(contents: Contents, slice: number): Picture {
  const [image, pixels] = blank(...planeOf(contents));
  const scalars = sliceOf(contents, pixels.length, slice);
  const lanes = contents.lanes.length;
  const lengths = lengthsOf(scalars, lanes);
  const channels = image.data;
  for (let pixel = 0; pixel < lengths.length; pixel++) {
    pixels[pixel] = NOT_FINITE;
    if (!Number.isFinite(lengths[pixel])) continue;
    for (let channel = 0; channel < 3; channel++)
      channels[4 * pixel + channel] = 255 * Number(scalars[pixel * lanes + channel]);
  }
  return { image, census: censusOf([lengths]) };
}

/** In an image a `u32` is RGBA8, a vector of three or four is a colour from 0 to 1, and anything else is grey. */
export function paint(contents: Contents, view: DocView, slice: number): Picture {
  const { values, lanes } = contents;
  if (view.kind === 'heatmap') return shade(contents, view, slice, HEAT);
  if (values instanceof Uint32Array && lanes.length === 1) return packedColors(contents, slice);
  return lanes.length < 3 ? shade(contents, view, slice, GREY) : vectorColors(contents, slice);
}
