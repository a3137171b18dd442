// A canvas in a view, and the pointer over it.

import { useEffect, useLayoutEffect, useRef, useState, type PointerEvent, type ReactNode } from 'react';
import type { DocView } from '../../document/schema.js';
import type { Drawing } from '../../engine/pictures/painter.js';
import { useEditor } from '../../state/editor.js';
import { movePointer } from '../../state/pointer.js';
import { describePixel, replayIfStill } from '../../state/session.js';

/** Below this width, elements are shown as crisp squares. */
const COARSE_WIDTH = 100;
/** With the pointer above this, the readout moves out of its way. */
const READOUT_DEPTH = 0.3;

type Point = readonly [across: number, down: number];

export interface PictureProps {
  drawing: Drawing;
  view: DocView;
  /** Among the document's views. */
  position: number;
}

function placeOf({ currentTarget, clientX, clientY }: PointerEvent): Point {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height];
}

const pixelAt = (place: number, extent: number): number =>
  Math.max(0, Math.min(extent - 1, Math.floor(place * extent)));

/** Asks again for each new drawing or place, one question at a time. */
function useReadout(drawing: Drawing, position: number, hovered: Point | undefined): string | undefined {
  const [text, setText] = useState<string>();
  const asking = useRef(Promise.resolve());
  useEffect(() => {
    let isWanted = true;
    asking.current = asking.current.then(async () => {
      if (!isWanted) return;
      const { width, height } = drawing;
      setText(
        hovered && (await describePixel(position, pixelAt(hovered[0], width), pixelAt(hovered[1], height))),
      );
    });
    return () => void (isWanted = false);
  }, [drawing, position, hovered]);
  return text;
}

/** The children lie over the picture. */
export function PictureFrame({ drawing, view, position, children }: PictureProps & { children?: ReactNode }) {
  const { canvas, width, height } = drawing;
  const holder = useRef<HTMLDivElement>(null);
  const [hovered, hover] = useState<Point>();
  const follows = useEditor(({ doc }) => doc.params.some(({ control }) => control?.kind === 'pointer'));
  useLayoutEffect(() => holder.current!.replaceChildren(canvas), [canvas]);
  const follow = (place: Point | undefined): void => {
    movePointer(place);
    if (follows) replayIfStill();
  };
  const readout = useReadout(drawing, position, hovered);
  return (
    <div
      className={`picture ${width < COARSE_WIDTH ? 'coarse' : ''} ${follows ? 'follows' : ''}`}
      style={{ maxWidth: `calc(var(--picture-height) * ${width / height})` }}
      onPointerDown={(event) => hover(placeOf(event))}
      onPointerMove={(event) => {
        // A pointer that turns points, or that stirs a picture of plain pixels, has no use for values.
        const isTurning = view.kind === 'points3d' && event.buttons !== 0;
        const isStirring = follows && drawing.censuses.length === 0;
        hover(isTurning || isStirring ? undefined : placeOf(event));
        if (follows) follow(placeOf(event));
      }}
      onPointerLeave={({ pointerType }) => {
        // A finger leaves as it lifts, which is when its readout can be seen.
        if (pointerType !== 'touch') hover(undefined);
        follow(undefined);
      }}
    >
      <div ref={holder} role="img" aria-label={`${view.buffer} as ${view.kind}`} />
      {children}
      {hovered && readout && <output className={hovered[1] < READOUT_DEPTH ? 'low' : ''}>{readout}</output>}
    </div>
  );
}
