// The pointer over a picture, from 0 to 1 across and down.

type Point = readonly [x: number, y: number];

let position: Point | undefined;
let atLastRun: Point | undefined;

export function movePointer(to: Point | undefined): void {
  position = to;
}

/** Its place, and how far it moved since the last call. Nothing while it is off the picture. */
export function takePointer(): number[] | undefined {
  const from = atLastRun;
  atLastRun = position;
  if (!position) return undefined;
  const [[x, y], [lastX, lastY]] = [position, from ?? position];
  return [x, y, x - lastX, y - lastY];
}
