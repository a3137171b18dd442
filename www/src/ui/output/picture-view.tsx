import { useLayoutEffect, useMemo, useRef, useState, type PointerEvent } from 'react';
import type { DocView } from '../../document/schema.js';
import type { Drawing } from '../../engine/canvases.js';
import type { Contents } from '../../engine/contents.js';
import { messageOf } from '../../engine/problems.js';
import { useEditor } from '../../state/editor.js';
import { movePointer } from '../../state/pointer.js';
import { replayIfStill } from '../../state/session.js';
import { HEAT_GRADIENT, PAINTERS } from './pictures.js';

/** Below this width, elements are shown as crisp squares. */
const COARSE_WIDTH = 100;

function follow({ currentTarget, clientX, clientY }: PointerEvent): void {
  const { left, top, width, height } = currentTarget.getBoundingClientRect();
  movePointer([(clientX - left) / width, (clientY - top) / height]);
  replayIfStill();
}

export function DrawingView({
  drawing: { canvas, width, height },
  view,
}: {
  drawing: Drawing;
  view: DocView;
}) {
  const holder = useRef<HTMLDivElement>(null);
  const follows = useEditor(({ doc }) => doc.params.some(({ control }) => control?.kind === 'pointer'));
  useLayoutEffect(() => holder.current!.replaceChildren(canvas), [canvas]);
  return (
    <div
      ref={holder}
      role="img"
      aria-label={`${view.buffer} as ${view.kind}`}
      className={`picture ${width < COARSE_WIDTH ? 'coarse' : ''} ${follows ? 'follows' : ''}`}
      style={{ maxWidth: `calc(var(--picture-height) * ${width / height})` }}
      onPointerMove={follows ? follow : undefined}
      onPointerLeave={() => movePointer(undefined)}
    />
  );
}

function ImageView({ image, view }: { image: ImageData; view: DocView }) {
  const { width, height } = image;
  const canvas = useMemo(
    () => Object.assign(document.createElement('canvas'), { width, height }),
    [width, height],
  );
  useLayoutEffect(
    () => canvas.getContext('2d', { willReadFrequently: true })!.putImageData(image, 0, 0),
    [canvas, image],
  );
  return <DrawingView drawing={{ canvas, width, height }} view={view} />;
}

export function PictureView({ contents, view }: { contents: Contents; view: DocView }) {
  const kind = view.kind as keyof typeof PAINTERS;
  const depth = kind === 'points' ? 1 : (contents.shape[2] ?? 1);
  const [chosenSlice, chooseSlice] = useState(0);
  const slice = Math.min(chosenSlice, depth - 1);
  const picture = useMemo(() => {
    try {
      return PAINTERS[kind](contents, view, slice);
    } catch (error) {
      return messageOf(error);
    }
  }, [contents, view, kind, slice]);
  if (typeof picture === 'string') return <p className="placeholder">{picture}</p>;
  const [low, high] = (picture.bounds ?? []).map((bound) => Number(bound.toPrecision(4)));
  return (
    <>
      <ImageView image={picture.image} view={view} />
      {kind === 'heatmap' && (
        <div className="scale">
          {low}
          <i style={{ background: HEAT_GRADIENT }} />
          {high}
        </div>
      )}
      {depth > 1 && (
        <label className="slider">
          <span>Slice</span>
          <input
            type="range"
            aria-label="Slice"
            max={depth - 1}
            value={slice}
            onChange={({ target }) => chooseSlice(target.valueAsNumber)}
          />
          <output>z = {slice}</output>
        </label>
      )}
    </>
  );
}
