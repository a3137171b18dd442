// From places on the axes' scales to the picture: x across and y down as shares of its side, and z as nearness.

import type { DocView } from '../../document/schema.js';

/** In pixels. */
export const SIDE = 512;
/** Keeps the outermost dots off the edge of an automatic scale. */
const MARGIN = 14;

export const FIRST_ORBIT = { turn: -30, tilt: 20 };
/** From the middle of the box, whose sides are 1. */
const DISTANCE = 3;
/** These keep the box's corners within the picture, and their nearness from 0 to 1. */
const FIT = 0.55;
const DEPTH_FIT = 0.4;

function flatCamera({ min, max }: DocView): DOMMatrix {
  const margin = min !== undefined && max !== undefined ? 0 : MARGIN;
  const inset = (margin + 0.5) / SIDE;
  return new DOMMatrix().translate(inset, inset).scale(1 - 2 * inset);
}

function orbitingCamera({ orbit: { turn, tilt } = FIRST_ORBIT, zoom = 1 }: DocView): DOMMatrix {
  return new DOMMatrix()
    .translate(0.5, 0.5, 0.5)
    .scale(FIT * zoom, -FIT * zoom, DEPTH_FIT)
    .multiply({ m34: -1 / DISTANCE })
    .rotateAxisAngle(1, 0, 0, tilt)
    .rotateAxisAngle(0, 1, 0, turn)
    .translate(-0.5, -0.5, -0.5);
}

export const cameraOf = (view: DocView): DOMMatrix =>
  view.kind === 'points3d' ? orbitingCamera(view) : flatCamera(view);

export function project(camera: DOMMatrix, [x, y, z = 0]: readonly number[]): { x: number; y: number } {
  const seen = camera.transformPoint({ x, y, z });
  return { x: seen.x / seen.w, y: seen.y / seen.w };
}
