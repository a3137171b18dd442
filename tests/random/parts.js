// A part names some elements of a buffer:
// `{ buffer, view?: { type, shape }, slice?: [start, end], region?: { origin, size } }`.
// The view applies first, and then the slice or the region. With `end`, a one-element part, the slice stops at
// the count in it, and `slice` is the most that it can be. As a reduction's target it may have `accumulates`.

import { layoutOf, volume } from './elements.js';

export const isPart = (value) => value?.buffer !== undefined;

const viewed = (part, buffers) => part.view ?? buffers[part.buffer];

export const typeOf = (part, buffers) => viewed(part, buffers).type;

export function shapeOf(part, buffers) {
  if (part.slice) return [part.slice[1] - part.slice[0]];
  return part.region?.size ?? viewed(part, buffers).shape;
}

export const lengthOf = (part, buffers) => volume(shapeOf(part, buffers));

/** A function from a linear index in the part to the index in its buffer or view. */
export function addressing(part, buffers) {
  if (!part.region) {
    const start = part.slice?.[0] ?? 0;
    return (index) => start + index;
  }
  const [width, height = 1] = viewed(part, buffers).shape;
  const [left, top = 0, front = 0] = part.region.origin;
  const [columns, rows = 1] = part.region.size;
  return (index) => {
    const row = Math.floor(index / columns);
    const layer = Math.floor(row / rows);
    return left + (index % columns) + width * (top + (row % rows) + height * (front + layer));
  };
}

function byteSpan(part, buffers) {
  const addressOf = addressing(part, buffers);
  const bytes = layoutOf(typeOf(part, buffers)).stride;
  return [addressOf(0) * bytes, (addressOf(lengthOf(part, buffers) - 1) + 1) * bytes];
}

/** Errs toward yes: regions that interleave count as overlapping. */
export function mayOverlap(first, second, buffers) {
  if (first.buffer !== second.buffer) return false;
  const [firstStart, firstEnd] = byteSpan(first, buffers);
  const [secondStart, secondEnd] = byteSpan(second, buffers);
  return firstStart < secondEnd && secondStart < firstEnd;
}

export const isSamePart = (first, second) => JSON.stringify(first) === JSON.stringify(second);
