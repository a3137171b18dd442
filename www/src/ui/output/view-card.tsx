import { SlidersHorizontal, X } from 'lucide-react';
import { useMemo, useRef, useState } from 'react';
import { isPicture, named, showsPoints } from '../../document/lookup.js';
import { VIEW_KINDS, type DocView } from '../../document/schema.js';
import type { Limits } from '../../engine/scale.js';
import { pictureKey } from '../../engine/views.js';
import { edit, useEditor } from '../../state/editor.js';
import { useRun } from '../../state/run-state.js';
import { saveCsv, savePng } from '../../state/transfers.js';
import { Button } from '../buttons.js';
import { Check, NumberField, Select } from '../fields.js';
import { PictureView } from './picture-view.js';
import { PlotView } from './plot-view.js';
import { PointsView } from './points-view.js';
import { TableView } from './table-view.js';

const CAPTIONS: Partial<Record<DocView['kind'], string>> = { heatmap: 'heat map', points3d: 'points in 3-D' };
const BOUNDS = ['min', 'max'] as const;
/** No buffer can have this name. */
const NO_COLOR = '(none)';

/** Saved views may hold what this refuses, so it is no rule of the document. */
function setLimit(limits: Limits, bound: 'min' | 'max', to: number | undefined, isLogarithmic = false): void {
  limits[bound] = to;
  if (to === undefined) return;
  const { min, max } = limits;
  if (min! >= max!) {
    throw new Error(
      bound === 'min' ? `The min must be below the max, ${max}.` : `The max must be above the min, ${min}.`,
    );
  }
  if (isLogarithmic && to <= 0) throw new Error(`On a logarithmic axis, the ${bound} must be above 0.`);
}

const NOTHING_YET = <p className="placeholder">Nothing to show yet.</p>;

function PictureBody({ view, position }: { view: DocView; position: number }) {
  const key = useEditor(({ doc }) => doc.views[position] && pictureKey(doc.views, position));
  const drawing = useRun((state) => state.drawings.get(key));
  if (!drawing) return NOTHING_YET;
  if (typeof drawing === 'string') return <p className="placeholder">{drawing}</p>;
  const View = showsPoints(view) ? PointsView : PictureView;
  return <View key={key} drawing={drawing} view={view} position={position} />;
}

function ContentsBody({ view }: { view: DocView }) {
  const read = useRun((state) => state.contents.get(view.buffer));
  const headings = useEditor(({ doc }) => named(doc.buffers, view.buffer)?.headings);
  const contents = useMemo(() => read && { ...read, headings }, [read, headings]);
  if (!contents) return NOTHING_YET;
  if (contents.values.length === 0) return <p className="placeholder">The buffer is empty.</p>;
  const View = view.kind === 'table' ? TableView : PlotView;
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
          onChoose={(name) =>
            change({ buffer: name, min: undefined, max: undefined, slice: undefined, color: undefined })
          }
        />
        <Select
          label="Show as"
          value={kind}
          options={VIEW_KINDS}
          caption={(name) => CAPTIONS[name] ?? name}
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
          {BOUNDS.map((bound) => (
            <NumberField
              key={bound}
              label={bound}
              value={view[bound]}
              placeholder="automatic"
              apply={(draft, to) => setLimit(draft.views[position], bound, to, kind === 'plot' && view.log)}
            />
          ))}
          {showsPoints(view) &&
            view.color &&
            BOUNDS.map((bound) => (
              <NumberField
                key={bound}
                label={`colour ${bound}`}
                value={view.color![bound]}
                placeholder="automatic"
                apply={(draft, to) => setLimit(draft.views[position].color!, bound, to)}
              />
            ))}
          {kind === 'plot' && (
            <Check label="logarithmic" checked={view.log} onChange={(log) => change({ log })} />
          )}
        </div>
      )}
      {isPicture(view) ? <PictureBody view={view} position={position} /> : <ContentsBody view={view} />}
      {showsPoints(view) && (
        <label className="table-footer">
          <span className="grow">Colour by</span>
          <Select
            label="Colour by"
            value={view.color?.buffer ?? NO_COLOR}
            options={[NO_COLOR, ...buffers]}
            onChoose={(name) => change({ color: name === NO_COLOR ? undefined : { buffer: name } })}
          />
        </label>
      )}
    </section>
  );
}
