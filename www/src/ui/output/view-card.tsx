import { SlidersHorizontal, X } from 'lucide-react';
import { useMemo, useRef, useState } from 'react';
import { named } from '../../document/lookup.js';
import { VIEW_KINDS, type DocView } from '../../document/schema.js';
import { edit, useEditor } from '../../state/editor.js';
import { useRun } from '../../state/run-state.js';
import { saveCsv, savePng } from '../../state/transfers.js';
import { Button } from '../buttons.js';
import { Check, NumberField, Select } from '../fields.js';
import { DrawingView, PictureView } from './picture-view.js';
import { PlotView } from './plot-view.js';
import { PointsView } from './points-view.js';
import { TableView } from './table-view.js';

const VIEWS = {
  table: TableView,
  plot: PlotView,
  heatmap: PictureView,
  image: PictureView,
  points: PointsView,
};

/** Saved views may hold what this refuses, so it is no rule of the document. */
function setLimit(view: DocView, bound: 'min' | 'max', to: number | undefined): void {
  view[bound] = to;
  if (to === undefined) return;
  const { min, max, log, kind } = view;
  if (min! >= max!) {
    throw new Error(
      bound === 'min' ? `The min must be below the max, ${max}.` : `The max must be above the min, ${min}.`,
    );
  }
  if (kind === 'plot' && log && to <= 0)
    throw new Error(`On a logarithmic axis, the ${bound} must be above 0.`);
}

function ViewBody({ view }: { view: DocView }) {
  const drawing = useRun((state) => state.drawings.get(view));
  const read = useRun((state) => state.contents.get(view.buffer));
  const headings = useEditor(({ doc }) => named(doc.buffers, view.buffer)?.headings);
  const contents = useMemo(() => read && { ...read, headings }, [read, headings]);
  if (drawing) return <DrawingView drawing={drawing} view={view} />;
  if (!contents) return <p className="placeholder">Nothing to show yet.</p>;
  if (contents.values.length === 0) return <p className="placeholder">The buffer is empty.</p>;
  const View = VIEWS[view.kind];
  return <View key={view.buffer} contents={contents} view={view} />;
}

export function ViewCard({
  view,
  position,
  buffers,
}: {
  view: DocView;
  position: number;
  buffers: readonly string[];
}) {
  const { buffer, kind } = view;
  const card = useRef<HTMLElement>(null);
  const [showsScale, setShowsScale] = useState(false);
  const change = (changes: Partial<DocView>): void =>
    edit((draft) => Object.assign(draft.views[position], changes));
  return (
    <section ref={card} className="view" aria-label={`View of ${buffer}`}>
      <header>
        <Select
          label="Buffer"
          value={buffer}
          options={buffers}
          onChoose={(name) => change({ buffer: name, min: undefined, max: undefined })}
        />
        <Select
          label="Show as"
          value={kind}
          options={VIEW_KINDS}
          caption={(name) => (name === 'heatmap' ? 'heat map' : name)}
          onChoose={(name) => change({ kind: name })}
        />
        <span className="grow" />
        <Button
          label={`Save ${buffer} as CSV`}
          text="CSV"
          className="quiet"
          onClick={() => void saveCsv(buffer)}
        />
        {kind !== 'table' && (
          <>
            <Button
              label={`Save ${buffer} as PNG`}
              text="PNG"
              className="quiet"
              onClick={() => void savePng(buffer, card.current?.querySelector('canvas'))}
            />
            <Button
              label="Scale"
              icon={SlidersHorizontal}
              text=""
              aria-expanded={showsScale}
              onClick={() => setShowsScale(!showsScale)}
            />
          </>
        )}
        <Button
          label="Close the view"
          icon={X}
          text=""
          onClick={() => edit((draft) => draft.views.splice(position, 1))}
        />
      </header>
      {showsScale && kind !== 'table' && (
        <div className="row limits">
          {(['min', 'max'] as const).map((bound) => (
            <NumberField
              key={bound}
              label={bound}
              value={view[bound]}
              placeholder="automatic"
              apply={(draft, to) => setLimit(draft.views[position], bound, to)}
            />
          ))}
          {kind === 'plot' && (
            <Check label="logarithmic" checked={view.log} onChange={(log) => change({ log })} />
          )}
        </div>
      )}
      <ViewBody view={view} />
    </section>
  );
}
