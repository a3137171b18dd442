import type { Scalar } from '../../document/buffer-data.js';
import { textOf } from '../../engine/contents.js';
import { stopsOf, type Ramp } from '../../engine/pictures/ramps.js';
import { Scale, type Census, type Limits } from '../../engine/scale.js';

const STOPS = 9;

/** An end that values go past stands for those too. */
export function ColorBar({ ramp, census, limits }: { ramp: Ramp; census: Census; limits: Limits }) {
  const { low, high } = new Scale(census, limits);
  const labelOf = (end: Scalar, other: Scalar): string => {
    if (end < other && census.least !== undefined && census.least < end) return `≤ ${textOf(end)}`;
    if (end > other && census.most !== undefined && census.most > end) return `≥ ${textOf(end)}`;
    return textOf(end);
  };
  const background = low === high ? ramp(0) : `linear-gradient(to right, ${stopsOf(ramp, STOPS).join()})`;
  return (
    <div className="scale">
      <span>{labelOf(low, high)}</span>
      <i style={{ background }} />
      <span>{labelOf(high, low)}</span>
    </div>
  );
}
