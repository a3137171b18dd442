import { useMemo, useState } from 'react';
import { named } from '../../document/lookup.js';
import type { DocBuffer } from '../../document/schema.js';
import { useDebug } from '../../state/debug-state.js';
import { watch } from '../../state/debugging.js';
import { useDoc } from '../../state/editor.js';
import { Select } from '../fields.js';
import { PlotView } from '../output/plot-view.js';
import { TableView } from '../output/table-view.js';

const VIEWS = { table: TableView, plot: PlotView };
type Kind = keyof typeof VIEWS;

/** No buffer can have this name. */
const NOTHING = '(nothing)';

function Sight({ buffer: { name, headings }, kind }: { buffer: DocBuffer; kind: Kind }) {
  const sight = useDebug((state) => state.sight);
  const contents = useMemo(
    () => (typeof sight === 'object' ? { ...sight, headings } : sight),
    [sight, headings],
  );
  const view = useMemo(() => ({ buffer: name, kind }), [name, kind]);
  if (typeof contents !== 'object') return contents && <p className="muted">{contents}</p>;
  if (contents.values.length === 0) return <p className="muted">It is empty.</p>;
  const View = VIEWS[kind];
  return (
    <section className="view" aria-label="Watched buffer">
      <View key={name} contents={contents} view={view} />
    </section>
  );
}

export function Watch() {
  const { buffers } = useDoc();
  const watched = named(
    buffers,
    useDebug((state) => state.watched),
  );
  const [kind, setKind] = useState<Kind>('table');
  return (
    <>
      <div className="cluster">
        Look at
        <Select
          label="Look at"
          value={watched?.name ?? NOTHING}
          options={[NOTHING, ...buffers.map(({ name }) => name)]}
          caption={(name) => (named(buffers, name)?.temp ? `${name} (temp)` : name)}
          onChoose={(name) => watch(name === NOTHING ? undefined : name)}
        />
        {watched && (
          <Select label="Look at it as" value={kind} options={['table', 'plot']} onChoose={setKind} />
        )}
      </div>
      {watched && <Sight buffer={watched} kind={kind} />}
    </>
  );
}
