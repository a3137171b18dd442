// A dot for each row, in two dimensions or three. Dots grow brighter where they crowd.

import { memset, type Buffer } from 'kernelgraph';
import { grouped } from '../../document/limits.js';
import { cameraOf, SIDE } from './camera.js';
import { colorModule } from './kernels.js';
import { describeRow, type Picture } from './picture.js';
import { BRIGHT, HEAT, NOT_FINITE_DOT, pixelsOf, toPixel } from './ramps.js';
import type { Rows } from './rows.js';
import { allOf, type Sketch } from './sketch.js';

/** How near to a dot the pointer has to be, in pixels. */
const REACH = 10;
/** A dot's radius is a `share` of the distance between evenly spread points. A cloud should be seen through. */
const RADII = { flat: { share: 0.33, largest: 3.2 }, cloud: { share: 0.19, largest: 2.3 } };
/** Full brightness takes so many dots, and so many times those that an even spread puts on a pixel. */
const CROWD = { least: 4, overEven: 16 };
/** The brightness of a dot of one pixel by itself. */
const DIMMEST_SPECK = 0.45;

function dotsFor(count: number, dimensions: number) {
  const { share, largest } = dimensions === 2 ? RADII.flat : RADII.cloud;
  const radius = Math.min(largest, (share * SIDE) / Math.sqrt(count));
  const area = Math.max(1, Math.PI * radius ** 2);
  return {
    radius,
    crowd: CROWD.least + (CROWD.overEven * count * area) / SIDE ** 2,
    dimmest: radius < 1 ? DIMMEST_SPECK : 1,
    indexBits: 32 - Math.clz32(count),
  };
}

async function pointNear(
  fronts: Buffer<'u32'>,
  indexBits: number,
  x: number,
  y: number,
): Promise<number | undefined> {
  const side = 2 * REACH + 1;
  const [left, top] = [x, y].map((center) => Math.min(Math.max(center - REACH, 0), SIDE - side));
  const around = await fronts.region([left, top], [side, side]).read();
  let nearest: number | undefined;
  let least = REACH;
  for (const [at, front] of around.entries()) {
    const distance = Math.hypot(left + (at % side) - x, top + Math.floor(at / side) - y);
    if (front === 0 || distance >= least) continue;
    nearest = (front % 2 ** indexBits) - 1;
    least = distance;
  }
  return nearest;
}

/** A `u32` is a colour already, and anything else is shown by its magnitude. */
async function pixelsFor(sketch: Sketch, colors: Rows): Promise<Buffer> {
  if (colors.buffer.type === 'u32') return colors.buffer;
  const pixels = sketch.temp('u32', colors.count);
  await sketch.shade(
    allOf(colors),
    ({ color }) => ({ min: color?.min, max: color?.max }),
    BRIGHT,
    NOT_FINITE_DOT,
    pixels,
  );
  return pixels;
}

function checkSizes(rows: Rows, dimensions: number, colors: Rows | undefined): void {
  if (rows.lanes.length < dimensions) {
    throw new Error(
      dimensions === 2
        ? 'Points need x and y: a buffer of vectors, or of two columns.'
        : 'Points in three dimensions need x, y and z: a buffer of vec3f or vec4f, or of three columns.',
    );
  }
  if (colors && colors.count !== rows.count)
    throw new Error(
      `The colours must be as many as the points: ${grouped(rows.count)}, not ${grouped(colors.count)}.`,
    );
}

export async function sketchPoints(sketch: Sketch, rows: Rows, colors: Rows | undefined): Promise<Picture> {
  const { gpu, view } = sketch;
  const dimensions = view.kind === 'points3d' ? 3 : 2;
  checkSizes(rows, dimensions, colors);
  const { splat, glow, tint } = (await colorModule(gpu)).kernels;
  const { radius, crowd, dimmest, indexBits } = dotsFor(rows.count, dimensions);

  const axes = rows.lanes.slice(0, dimensions);
  const places: Buffer[] = [];
  for (const lane of axes)
    places.push(await sketch.places(sketch.lane(allOf(rows), lane), ({ min, max }) => ({ min, max }), 0.5));
  const [xs, ys, zs = sketch.temp('f32', rows.count)] = places;
  const camera = sketch.param((view) => [...cameraOf(view).toFloat32Array()]);
  const hits = sketch.temp('u32', [SIDE, SIDE]);
  const fronts = sketch.words([SIDE, SIDE]);
  sketch.add(memset(fronts, 0));
  sketch.add(splat({ xs, ys, zs, camera, radius, indexBits, hits, fronts }, { range: rows.count }));

  const pixels = sketch.words([SIDE, SIDE]);
  const range = pixels.length;
  if (colors) {
    const dots = { hits, fronts, indexBits, colors: await pixelsFor(sketch, colors) };
    sketch.add(tint({ ...dots, crowd, dimmest, background: toPixel(HEAT(0)), pixels }, { range }));
  } else {
    sketch.add(glow({ hits, crowd, ramp: sketch.words(pixelsOf(HEAT)), pixels }, { range }));
  }

  return {
    pixels,
    legend: {
      axes: axes.map(({ name }) => name),
      ramp: colors && colors.buffer.type !== 'u32' ? BRIGHT : undefined,
    },
    async describe(x, y) {
      const point = await pointNear(fronts, indexBits, x, y);
      return point === undefined ? undefined : describeRow(rows, point, dimensions);
    },
  };
}
