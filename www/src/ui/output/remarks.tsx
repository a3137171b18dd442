import type { ReactNode } from 'react';
import { grouped } from '../../document/limits.js';
import { usableLimits, type Census, type Limits } from '../../engine/scale.js';

interface Props {
  census: Pick<Census, 'nans' | 'infinities'> & Partial<Census>;
  limits: Limits;
  /** The colour that marks what is not finite. With none, that is left out. */
  mark?: string;
  children?: ReactNode;
}

export const notFiniteIn = (censuses: readonly Census[]): Props['census'] => ({
  nans: censuses.reduce((total, { nans }) => total + nans, 0),
  infinities: censuses.reduce((total, { infinities }) => total + infinities, 0),
});

/** Says what a drawing cannot show as it is. */
export function Remarks({ census: { nans, infinities, nonPositives = 0 }, limits, mark, children }: Props) {
  const counts = [nans > 0 && `${grouped(nans)} NaN`, infinities > 0 && `${grouped(infinities)} infinite`];
  const notFinite = counts.filter(Boolean).join(', ');
  const usable = usableLimits(limits);
  const unused = (['min', 'max'] as const).filter((bound) => usable[bound] !== limits[bound]);
  return (
    <ul className="remarks">
      {notFinite && (
        <li>
          {mark && <i style={{ background: mark }} />}
          {mark ? notFinite : `Not drawn: ${notFinite}`}
        </li>
      )}
      {nonPositives > 0 && <li>Not drawn: {grouped(nonPositives)} at or below 0</li>}
      {unused.length > 0 && (
        <li>
          {limits.min === limits.max
            ? 'Min and max are equal, so neither is used'
            : `A ${unused.join(' or ')} at or below 0 is not used`}
        </li>
      )}
      {children}
    </ul>
  );
}
