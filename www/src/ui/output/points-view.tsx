import { useMemo } from 'react';
import type { DocView } from '../../document/schema.js';
import { columnOf, coordinatesOf, gridOf, textOf, type Contents } from '../../engine/contents.js';
import { ImageFrame } from './picture-frame.js';
import { Scatter, SHORT_LABEL } from './points.js';
import { Remarks } from './remarks.js';
import type { Tick } from './scale.js';
import { longest } from './ticks.js';

/** A long label slides inward toward the ends, so that it is not cut off. */
const shiftOf = ({ place, label }: Tick): string => `${label.length > SHORT_LABEL ? -100 * place : -50}%`;

export function PointsView({ contents, view }: { contents: Contents; view: DocView }) {
  const grid = gridOf(contents);
  const { columns, rowShape } = grid;
  const limits = { min: view.min, max: view.max };
  const scatter = useMemo(
    () => columns.length > 1 && new Scatter(columnOf(contents, grid, 0), columnOf(contents, grid, 1), limits),
    [contents, view],
  );
  if (!scatter)
    return <p className="placeholder">Points need x and y: a buffer of vectors, or of two columns.</p>;
  const { image, across, down } = scatter;
  const describe = (x: number, y: number): string | undefined => {
    const point = scatter.pointNear(x, y);
    if (point === undefined) return undefined;
    const scalars = [0, 1].map((column) => textOf(contents.values[point * columns.length + column]));
    return `[${coordinatesOf(point, rowShape)}] = ${scalars.join(', ')}`;
  };
  const census = {
    nans: across.census.nans + down.census.nans,
    infinities: across.census.infinities + down.census.infinities,
  };
  return (
    <>
      <div className="axes">
        <div className="axis down" style={{ width: `${longest(down.ticks.map(({ label }) => label))}ch` }}>
          {down.ticks.map(({ place, label }) => (
            <span key={label} style={{ top: `${100 * place}%` }}>
              {label}
            </span>
          ))}
        </div>
        <ImageFrame image={image} view={view} describe={describe} />
        <div className="axis across">
          {across.ticks.map(({ place, label }) => (
            <span key={label} style={{ left: `${100 * place}%`, translate: shiftOf({ place, label }) }}>
              {label}
            </span>
          ))}
        </div>
        <p>
          {columns[0]} across, {columns[1]} down
        </p>
      </div>
      <Remarks census={census} limits={limits} />
    </>
  );
}
