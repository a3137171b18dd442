// Points in two dimensions, with y downward as in the other pictures.

import { cameraOf, project } from '../../engine/pictures/camera.js';
import { Scale, type Tick } from '../../engine/scale.js';
import { longest } from '../../engine/ticks.js';
import { PictureFrame, type PictureProps } from './picture-frame.js';

const TICKS = 5;
/** Past this, fewer labels fit side by side. */
const SHORT_LABEL = 6;

const widthOf = (ticks: readonly Tick[]): number => longest(ticks.map(({ label }) => label));

/** A long label slides inward toward the ends, so that it is not cut off. */
const shiftOf = ({ place, label }: Tick): string => `${label.length > SHORT_LABEL ? -100 * place : -50}%`;

export function FlatPoints(props: PictureProps) {
  const { drawing, view } = props;
  const camera = cameraOf(view);
  // The places of these are shares of the picture's side.
  const [across, down] = drawing.censuses.slice(0, 2).map((census) => {
    const scale = new Scale(census, { min: view.min, max: view.max });
    const usual = scale.ticks(TICKS);
    const ticks = widthOf(usual) > SHORT_LABEL ? scale.ticks(2) : usual;
    return ticks.map(({ place, label }) => ({ place: project(camera, [place, place]).x, label }));
  });
  const lines = [...across.map(({ place }) => `M${place} 0V1`), ...down.map(({ place }) => `M0 ${place}H1`)];
  return (
    <div className="axes">
      <div className="axis down" style={{ width: `${widthOf(down)}ch` }}>
        {down.map(({ place, label }) => (
          <span key={label} style={{ top: `${100 * place}%` }}>
            {label}
          </span>
        ))}
      </div>
      <PictureFrame {...props}>
        <svg viewBox="0 0 1 1" aria-hidden>
          <path d={lines.join('')} />
        </svg>
      </PictureFrame>
      <div className="axis across">
        {across.map(({ place, label }) => (
          <span key={label} style={{ left: `${100 * place}%`, translate: shiftOf({ place, label }) }}>
            {label}
          </span>
        ))}
      </div>
      <p>
        {drawing.axes![0]} across, {drawing.axes![1]} down
      </p>
    </div>
  );
}
