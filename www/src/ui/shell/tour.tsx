import { X } from 'lucide-react';
import { TOUR } from '../../files/tour-steps.js';
import { useRun } from '../../state/run-state.js';
import { endTour, goToStep, startTour, useTour } from '../../state/tour.js';
import { Button } from '../buttons.js';

function Offer() {
  return (
    <aside className="tour" aria-label="Tour">
      <p>
        <strong>New here?</strong> A tour of {TOUR.length} short steps builds a graph, from a fill to an
        update.
      </p>
      <Button label="Take the tour" className="primary" onClick={() => void startTour()} />
      <Button label="No tour" icon={X} text="" onClick={endTour} />
    </aside>
  );
}

function Step({ step }: { step: number }) {
  const { title, text, spot } = TOUR[step];
  const isLast = step === TOUR.length - 1;
  return (
    <aside className="tour" aria-label="Tour" data-spot={spot}>
      <p role="status">
        <strong>
          {step + 1} of {TOUR.length}: {title}.
        </strong>{' '}
        {text}
      </p>
      <Button label="Back" disabled={step === 0} onClick={() => goToStep(step - 1)} />
      <Button
        label={isLast ? 'Done' : 'Next'}
        className="primary"
        autoFocus
        onClick={isLast ? endTour : () => goToStep(step + 1)}
      />
      <Button label="End the tour" icon={X} text="" onClick={endTour} />
    </aside>
  );
}

/** It takes room of its own, and leaves the whole page in use. */
export function Tour() {
  const { isOffered, step } = useTour();
  const canRun = useRun((state) => state.unsupported === undefined);
  if (step !== undefined) return <Step step={step} />;
  return isOffered && canRun && <Offer />;
}
