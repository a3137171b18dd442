// The colours that stand for values.

import { interpolateInferno, interpolateTurbo } from 'd3-scale-chromatic';

/** A CSS colour for each place from 0 to 1. */
export type Ramp = (place: number) => string;

export const HEAT: Ramp = interpolateInferno;
export const GREY: Ramp = (place) =>
  `rgb(${Array(3)
    .fill(Math.round(255 * place))
    .join()})`;
/** For dots, of which none may be lost on a dark ground. */
export const BRIGHT: Ramp = (place) => interpolateTurbo(0.1 + 0.8 * place);

/** Far from every colour of a heat map or a grey image. */
export const NOT_FINITE_COLOR = '#00e5ff';
/** The same among bright dots. */
export const NOT_FINITE_DOT = '#ffffff';

/** From `#rrggbb` or `rgb(r, g, b)` to opaque RGBA8, with red lowest. */
export function toPixel(color: string): number {
  const isHex = color.startsWith('#');
  const [red, green, blue] = color
    .match(isHex ? /\w\w/g : /\d+/g)!
    .map((digits) => parseInt(digits, isHex ? 16 : 10));
  return (0xff000000 | (blue << 16) | (green << 8) | red) >>> 0;
}

export const stopsOf = (ramp: Ramp, count: number): string[] =>
  Array.from({ length: count }, (_, stop) => ramp(stop / (count - 1)));

export const pixelsOf = (ramp: Ramp): Uint32Array => Uint32Array.from(stopsOf(ramp, 256), toPixel);
