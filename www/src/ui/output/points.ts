// Two columns as dots, with y downward as in the other pictures. Overlaps grow brighter.

import type { Scalar } from '../../document/buffer-data.js';
import { blank, HEAT, toPixel } from './pictures.js';
import { censusOf, Scale, type Census, type Limits, type Tick } from './scale.js';
import { longest } from './ticks.js';

const SIDE = 512;
/** Keeps the outermost dots off the edge of an automatic scale. */
const MARGIN = 14;
const FEW_POINTS = 300;
/** How near to a dot the pointer has to be, in pixels. */
const REACH = 10;
const GRID_LINE = toPixel('#403d4d');
const TICKS = 5;
/** Past this, fewer labels fit side by side. */
export const SHORT_LABEL = 6;

class Axis {
  readonly census: Census;
  /** Their places are shares of the picture's side. */
  readonly ticks: readonly Tick[];
  readonly #scale: Scale;
  readonly #margin: number;

  constructor(values: ArrayLike<Scalar>, limits: Limits) {
    this.census = censusOf([values]);
    this.#scale = new Scale(this.census, limits);
    this.#margin = limits.min !== undefined && limits.max !== undefined ? 0 : MARGIN;
    const usual = this.#scale.ticks(TICKS);
    const ticks = longest(usual.map(({ label }) => label)) > SHORT_LABEL ? this.#scale.ticks(2) : usual;
    this.ticks = ticks.map(({ place, label }) => ({ place: (this.#pixelAt(place) + 0.5) / SIDE, label }));
  }

  pixelOf(value: Scalar): number {
    return this.#pixelAt(this.#scale.place(value));
  }

  #pixelAt(place: number): number {
    return Math.round(this.#margin + place * (SIDE - 1 - 2 * this.#margin));
  }
}

const isInside = (x: number, y: number): boolean => x >= 0 && x < SIDE && y >= 0 && y < SIDE;

function forSquare(
  x: number,
  y: number,
  radius: number,
  visit: (pixel: number, distance: number) => void,
): void {
  for (let down = -radius; down <= radius; down++) {
    for (let across = -radius; across <= radius; across++) {
      if (isInside(x + across, y + down)) visit((y + down) * SIDE + x + across, across ** 2 + down ** 2);
    }
  }
}

export class Scatter {
  readonly image: ImageData;
  readonly across: Axis;
  readonly down: Axis;
  /** The last point at each pixel, or -1. */
  readonly #points = new Int32Array(SIDE * SIDE).fill(-1);

  constructor(xs: ArrayLike<Scalar>, ys: ArrayLike<Scalar>, limits: Limits) {
    this.across = new Axis(xs, limits);
    this.down = new Axis(ys, limits);
    const [image, pixels] = blank(SIDE, SIDE);
    this.image = image;
    this.#paintGrid(pixels);
    const counts = new Uint8ClampedArray(pixels.length);
    for (let point = 0; point < xs.length; point++) {
      const x = this.across.pixelOf(xs[point]);
      const y = this.down.pixelOf(ys[point]);
      if (!isInside(x, y)) continue;
      this.#points[y * SIDE + x] = point;
      counts[y * SIDE + x]++;
    }
    const hits = new Uint8ClampedArray(pixels.length);
    const radius = xs.length <= FEW_POINTS ? 3 : 1;
    for (let center = 0; center < counts.length; center++) {
      if (counts[center] === 0) continue;
      forSquare(center % SIDE, Math.floor(center / SIDE), radius, (pixel) => {
        hits[pixel] += counts[center];
        pixels[pixel] = HEAT[Math.min(255, 150 + 35 * hits[pixel])];
      });
    }
  }

  pointNear(x: number, y: number): number | undefined {
    let nearest: number | undefined;
    let least = Infinity;
    forSquare(x, y, REACH, (pixel, distance) => {
      if (this.#points[pixel] < 0 || distance >= least) return;
      nearest = this.#points[pixel];
      least = distance;
    });
    return nearest;
  }

  #paintGrid(pixels: Uint32Array): void {
    pixels.fill(HEAT[0]);
    const linesOf = ({ ticks }: Axis): number[] => ticks.map(({ place }) => Math.floor(place * SIDE));
    for (const y of linesOf(this.down)) pixels.fill(GRID_LINE, y * SIDE, (y + 1) * SIDE);
    for (const x of linesOf(this.across)) for (let y = 0; y < SIDE; y++) pixels[y * SIDE + x] = GRID_LINE;
  }
}
