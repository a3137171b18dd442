import { grouped } from '../../document/limits.js';
import { runsAlike, startsAlike } from '../../document/likeness.js';
import { findNode, titleOf } from '../../document/lookup.js';
import type { Doc } from '../../document/schema.js';
import { useDebug } from '../../state/debug-state.js';
import { useDoc } from '../../state/editor.js';
import { useRun, type RunState } from '../../state/run-state.js';

const OUT_OF_DATE = 'Out of date';

/** Why the views do not follow from the document as it stands, if they do not. */
function caveatFor(
  doc: Doc,
  { provenance, plan, problems, playing }: RunState,
  stopId?: string,
): string | undefined {
  if (!plan || !provenance) return undefined;
  if (problems.length > 0) return `${OUT_OF_DATE}: there is an error`;
  if (playing) return undefined;
  const last = stopId && findNode(doc, stopId);
  if (last) return `Stopped after ${titleOf(last)}`;
  const { doc: source, runs } = provenance;
  const isAlike = runs === 0 ? startsAlike : runsAlike;
  if (!source || !isAlike(source, doc)) return `${OUT_OF_DATE}: not run since the last edit`;
  if (doc.animated || runs === 1) return undefined;
  return runs === 0 ? 'Before the first run' : `After ${grouped(runs)} runs in a row`;
}

export function ViewMark() {
  const doc = useDoc();
  const stopId = useDebug(({ stop }) => stop?.id);
  const caveat = useRun((state) => caveatFor(doc, state, stopId));
  return caveat && <p className={`view-mark ${caveat.startsWith(OUT_OF_DATE) ? 'stale' : ''}`}>{caveat}</p>;
}
