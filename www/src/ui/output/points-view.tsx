import { NOT_FINITE_DOT } from '../../engine/pictures/ramps.js';
import { ColorBar } from './color-bar.js';
import { FlatPoints } from './flat-points.js';
import { OrbitingPoints } from './orbiting-points.js';
import type { PictureProps } from './picture-frame.js';
import { notFiniteIn, Remarks } from './remarks.js';

export function PointsView(props: PictureProps) {
  const { drawing, view } = props;
  const { axes, ramp, censuses } = drawing;
  const colorLimits = { min: view.color?.min, max: view.color?.max };
  return (
    <>
      {view.kind === 'points3d' ? <OrbitingPoints {...props} /> : <FlatPoints {...props} />}
      <Remarks
        census={notFiniteIn(censuses.slice(0, axes!.length))}
        limits={{ min: view.min, max: view.max }}
      />
      {ramp && (
        <>
          <ColorBar ramp={ramp} census={censuses.at(-1)!} limits={colorLimits} />
          <Remarks census={censuses.at(-1)!} limits={colorLimits} mark={NOT_FINITE_DOT} />
        </>
      )}
    </>
  );
}
