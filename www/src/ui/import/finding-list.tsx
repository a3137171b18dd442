import type { Remedy } from '../../files/csv/choices.js';
import type { Place } from '../../files/csv/plan.js';
import { Tabs } from '../buttons.js';
import type { ChoosingProps } from './format-fields.js';

const REMEDIES: Record<Remedy, string> = {
  leaveRows: 'Leave out rows',
  leaveCells: 'Leave out cells',
  nan: 'Read as NaN',
  keep: 'Keep',
};

export function FindingList({
  preview,
  choices,
  change,
  reveal,
}: ChoosingProps & { reveal: (place: Place) => void }) {
  if (preview.findings.length === 0) return null;
  return (
    <ul className="findings" aria-label="Findings">
      {preview.findings.map(({ id, text, at, remedies, remedy }) => (
        <li key={id} className={`finding ${remedies ? (remedy ? 'settled' : 'bad') : ''}`}>
          <p>
            {text}{' '}
            {at && (
              <button type="button" className="link" onClick={() => reveal(at)}>
                Show
              </button>
            )}
          </p>
          {remedies && (
            <Tabs
              label={text}
              className="remedies"
              tabs={remedies}
              current={remedy}
              caption={(offered) => REMEDIES[offered]}
              onChoose={(chosen) => change({ remedies: { ...choices.remedies, [id]: chosen } })}
            />
          )}
        </li>
      ))}
    </ul>
  );
}
