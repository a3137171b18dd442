// Heat maps and images: a pixel for each element of one slice.

import type { Buffer } from 'kernelgraph';
import { grouped, LIMITS } from '../../document/limits.js';
import { colorModule } from './kernels.js';
import { describeRow, type Picture } from './picture.js';
import { GREY, HEAT, NOT_FINITE_COLOR, toPixel, type Ramp } from './ramps.js';
import type { Rows } from './rows.js';
import type { Part, Sketch } from './sketch.js';

/** A buffer of one dimension is folded into a square. */
function sidesOf([width, height]: readonly number[]): number[] {
  if (height !== undefined) return [width, height];
  const side = Math.ceil(Math.sqrt(width));
  return [side, Math.ceil(width / side)];
}

async function takePixels(sketch: Sketch, { rows, first, count }: Part, pixels: Buffer): Promise<void> {
  const { take } = (await colorModule(sketch.gpu)).kernels;
  sketch.add(take({ first: sketch.param(first), values: rows.buffer, pixels }, { range: count }));
}

async function blendLanes(sketch: Sketch, part: Part, pixels: Buffer): Promise<void> {
  const { blend } = (await colorModule(sketch.gpu)).kernels;
  const channels: Buffer[] = [];
  for (const lane of part.rows.lanes.slice(0, 3))
    channels.push(await sketch.places(sketch.lane(part, lane), () => ({ min: 0, max: 1 })));
  const [red, green, blue] = channels;
  sketch.add(
    blend({ red, green, blue, notFinite: toPixel(NOT_FINITE_COLOR), pixels }, { range: part.count }),
  );
}

/** In an image a `u32` is RGBA8, three lanes or more are a colour from 0 to 1, and anything else is grey. */
function rampFor({ view }: Sketch, { buffer, lanes }: Rows): Ramp | undefined {
  if (view.kind === 'heatmap') return HEAT;
  return buffer.type === 'u32' || lanes.length >= 3 ? undefined : GREY;
}

export async function sketchPlane(sketch: Sketch, rows: Rows): Promise<Picture> {
  const { buffer, shape } = rows;
  const [width, height] = sidesOf(shape);
  if (Math.max(width, height) > LIMITS.pictureSide)
    throw new Error(`A picture may be ${grouped(LIMITS.pictureSide)} pixels a side.`);
  const depth = shape[2] ?? 1;
  const count = rows.count / depth;
  const part: Part = { rows, count, first: ({ slice = 0 }) => Math.min(slice, depth - 1) * count };
  const ramp = rampFor(sketch, rows);

  const isReady = !ramp && buffer.type === 'u32' && shape.length === 2;
  const pixels = isReady ? buffer : sketch.words([width, height]);
  if (ramp) await sketch.shade(part, ({ min, max }) => ({ min, max }), ramp, NOT_FINITE_COLOR, pixels);
  else if (buffer.type !== 'u32') await blendLanes(sketch, part, pixels);
  else if (!isReady) await takePixels(sketch, part, pixels);

  return {
    pixels,
    legend: { ramp, depth },
    async describe(x, y, view) {
      const element = y * width + x;
      return element < count ? describeRow(rows, part.first(view) + element) : undefined;
    },
  };
}
