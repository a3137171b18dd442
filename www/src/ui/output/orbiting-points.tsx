// Points in three dimensions, in a box that a drag or the arrow keys turn. y is upward.

import { useRef } from 'react';
import { textOf } from '../../engine/contents.js';
import { cameraOf, FIRST_ORBIT, project } from '../../engine/pictures/camera.js';
import { clamp } from '../../engine/pictures/scalars.js';
import { Scale } from '../../engine/scale.js';
import { edit } from '../../state/editor.js';
import { PictureFrame, type PictureProps } from './picture-frame.js';
import { Slider } from './slider.js';

const DEGREES_PER_PIXEL = 0.5;
const KEY_DEGREES = 15;
const KEYS: Partial<Record<string, readonly [turn: number, tilt: number]>> = {
  ArrowLeft: [-KEY_DEGREES, 0],
  ArrowRight: [KEY_DEGREES, 0],
  ArrowUp: [0, -KEY_DEGREES],
  ArrowDown: [0, KEY_DEGREES],
};

const AXES = [0, 1, 2];
const CORNERS = Array.from({ length: 8 }, (_, corner) => AXES.map((axis) => (corner >> axis) & 1));
const EDGES = AXES.flatMap((axis) =>
  CORNERS.filter((corner) => corner[axis] === 0).map((corner) => [corner, corner.with(axis, 1)]),
);

function orbitBy(position: number, turnBy: number, tiltBy: number): void {
  edit((draft) => {
    const view = draft.views[position];
    const { turn, tilt } = view.orbit ?? FIRST_ORBIT;
    view.orbit = { turn: (turn + turnBy) % 360, tilt: clamp(tilt + tiltBy, -90, 90) };
  }, `orbit ${position}`);
}

function Box({ camera, names }: { camera: DOMMatrix; names: readonly string[] }) {
  const lines = EDGES.map((ends) => ends.map((end) => project(camera, end)).map(({ x, y }) => `${x} ${y}`));
  return (
    <>
      <svg viewBox="0 0 1 1" aria-hidden>
        <path d={lines.map(([from, to]) => `M${from}L${to}`).join('')} />
      </svg>
      {names.map((name, axis) => {
        const { x, y } = project(camera, CORNERS[0].with(axis, 1));
        return (
          <span key={axis} className="axis-name" style={{ left: `${100 * x}%`, top: `${100 * y}%` }}>
            {name}
          </span>
        );
      })}
    </>
  );
}

export function OrbitingPoints(props: PictureProps) {
  const { drawing, view, position } = props;
  const names = drawing.axes!;
  const { zoom = 1 } = view;
  const zoomTo = (to: number): void => edit((draft) => (draft.views[position].zoom = to), `zoom ${position}`);
  const grip = useRef({ x: 0, y: 0 });
  return (
    <>
      <div
        className="orbit"
        role="application"
        aria-label={`Orbit of ${view.buffer}`}
        aria-description="Drag, or use the arrow keys, to turn the points"
        tabIndex={0}
        onPointerDown={({ currentTarget, pointerId, clientX, clientY }) => {
          grip.current = { x: clientX, y: clientY };
          currentTarget.querySelector('.picture')!.setPointerCapture(pointerId);
        }}
        onPointerMove={({ target, pointerId, clientX, clientY }) => {
          if (!(target as Element).hasPointerCapture(pointerId)) return;
          const { x, y } = grip.current;
          grip.current = { x: clientX, y: clientY };
          orbitBy(position, DEGREES_PER_PIXEL * (clientX - x), DEGREES_PER_PIXEL * (clientY - y));
        }}
        onKeyDown={(event) => {
          const step = KEYS[event.key];
          if (!step) return;
          event.preventDefault();
          orbitBy(position, ...step);
        }}
      >
        <PictureFrame {...props}>
          <Box camera={cameraOf(view)} names={names} />
        </PictureFrame>
      </div>
      <Slider label="Zoom" min={1} max={5} step={0.1} value={zoom} reading={`${zoom}×`} onSlide={zoomTo} />
      <ul className="remarks">
        {names.map((name, axis) => {
          const { low, high } = new Scale(drawing.censuses[axis], { min: view.min, max: view.max });
          return (
            <li key={axis}>
              {name} from {textOf(low)} to {textOf(high)}
            </li>
          );
        })}
      </ul>
    </>
  );
}
