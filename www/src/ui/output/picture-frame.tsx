// A canvas in a view, and the pointer over it.

import { useLayoutEffect, useMemo, useRef, useState, type PointerEvent } from 'react';
import type { DocView } from '../../document/schema.js';
import type { Drawing } from '../../engine/canvases.js';
import { useEditor } from '../../state/editor.js';
import { movePointer } from '../../state/pointer.js';
import { replayIfStill } from '../../state/session.js';

/** Below this width, elements are shown as crisp squares. */
const COARSE_WIDTH = 100;
/** With the pointer above this, the readout moves out of its way. */
const READOUT_DEPTH = 0.3;

type Point = readonly [across: number, down: number];

interface Props {
  view: DocView;
  /** What to say of the pixel under the pointer. */
  describe?: (x: number, y: number) => string | undefined;
}

function placeOf({ currentTarget, clientX, clientY }: PointerEvent): Point {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height];
}

const pixelAt = (place: number, extent: number): number =>
  Math.max(0, Math.min(extent - 1, Math.floor(place * extent)));

export function PictureFrame({
  drawing: { canvas, width, height },
  view,
  describe,
}: Props & { drawing: Drawing }) {
  const holder = useRef<HTMLDivElement>(null);
  const [hovered, hover] = useState<Point>();
  const follows = useEditor(({ doc }) => doc.params.some(({ control }) => control?.kind === 'pointer'));
  useLayoutEffect(() => holder.current!.replaceChildren(canvas), [canvas]);
  const follow = (place: Point | undefined): void => {
    movePointer(place);
    if (follows) replayIfStill();
  };
  const readout = hovered && describe?.(pixelAt(hovered[0], width), pixelAt(hovered[1], height));
  return (
    <div
      className={`picture ${width < COARSE_WIDTH ? 'coarse' : ''} ${follows ? 'follows' : ''}`}
      style={{ maxWidth: `calc(var(--picture-height) * ${width / height})` }}
      onPointerDown={(event) => hover(placeOf(event))}
      onPointerMove={(event) => {
        if (describe) hover(placeOf(event));
        if (follows) follow(placeOf(event));
      }}
      onPointerLeave={({ pointerType }) => {
        // A finger leaves as it lifts, which is when its readout can be seen.
        if (pointerType !== 'touch') hover(undefined);
        follow(undefined);
      }}
    >
      <div ref={holder} role="img" aria-label={`${view.buffer} as ${view.kind}`} />
      {readout && <output className={hovered[1] < READOUT_DEPTH ? 'low' : ''}>{readout}</output>}
    </div>
  );
}

export function ImageFrame({ image, ...rest }: Props & { image: ImageData }) {
  const { width, height } = image;
  const canvas = useMemo(
    () => Object.assign(document.createElement('canvas'), { width, height }),
    [width, height],
  );
  useLayoutEffect(
    () => canvas.getContext('2d', { willReadFrequently: true })!.putImageData(image, 0, 0),
    [canvas, image],
  );
  return <PictureFrame drawing={{ canvas, width, height }} {...rest} />;
}
