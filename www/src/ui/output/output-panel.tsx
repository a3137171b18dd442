import { Plus } from 'lucide-react';
import { showBuffer } from '../../document/definition-edits.js';
import { LIMITS } from '../../document/limits.js';
import { named } from '../../document/lookup.js';
import type { DocParam } from '../../document/schema.js';
import { edit, useDoc } from '../../state/editor.js';
import { Button } from '../buttons.js';
import { Debugger } from '../debug/debugger.js';
import { useRowKeys } from '../use-row-keys.js';
import { Banner } from './banners.js';
import { Slider } from './slider.js';
import { Timing } from './timing.js';
import { ViewCard } from './view-card.js';
import { ViewMark } from './view-mark.js';

function ParamSlider({ param: { name, value, control } }: { param: DocParam }) {
  if (control?.kind !== 'slider' || typeof value !== 'number') return null;
  const { min, max, step } = control;
  const set = (to: number): void =>
    edit((draft) => (named(draft.params, name)!.value = to), `slider ${name}`);
  return <Slider label={name} min={min} max={max} step={step} value={value} onSlide={set} />;
}

export function OutputPanel() {
  const { title, description, timed, params, views, buffers } = useDoc();
  const visible = buffers.filter(({ temp }) => !temp).map(({ name }) => name);
  const next = visible.find((name) => views.every(({ buffer }) => buffer !== name)) ?? visible[0];
  const viewKeys = useRowKeys(views);
  return (
    <section className="panel output" aria-label="Output">
      <header>
        <h2>{title}</h2>
        <Button
          label="Add view"
          icon={Plus}
          disabled={visible.length === 0 || views.length >= LIMITS.views}
          onClick={() => edit((draft) => showBuffer(draft, next, 'table'))}
        />
      </header>
      <div className="stack scroll">
        {description && <p className="muted">{description}</p>}
        {params.map((param) => (
          <ParamSlider key={param.name} param={param} />
        ))}
        {/* Below the sliders, which it would otherwise move in the middle of a drag. */}
        <Banner />
        <Debugger />
        {timed && <Timing />}
        {views.map((view, position) => (
          <div key={viewKeys[position]} className="marked">
            <ViewMark />
            <ViewCard view={view} position={position} buffers={visible} />
          </div>
        ))}
        {views.length === 0 && <p className="placeholder">Views of your buffers appear here.</p>}
      </div>
    </section>
  );
}
