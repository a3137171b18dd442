import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useState } from 'react';
import { grouped } from '../../document/limits.js';
import { allNodes, titleOf } from '../../document/lookup.js';
import type { DocNode } from '../../document/schema.js';
import { loopsAround, mostPasses, passOf, type Stop } from '../../document/stops.js';
import { useDebug } from '../../state/debug-state.js';
import { runUpTo, stopInPass } from '../../state/debugging.js';
import { useDoc } from '../../state/editor.js';
import { runOnce } from '../../state/session.js';
import { Button } from '../buttons.js';
import { Select } from '../fields.js';

/** No node can have this id. */
const THE_END = '(the end)';

function PassField({ loop, stop }: { loop: DocNode; stop: Stop }) {
  const doc = useDoc();
  // Text that is no pass yet stays until the field is left.
  const [typed, setTyped] = useState<string>();
  const most = mostPasses(doc, loop);
  return (
    <label className="cluster">
      in pass
      <input
        type="number"
        aria-label={`Pass of ${titleOf(loop)}`}
        required
        min={1}
        max={most}
        value={typed ?? passOf(doc, loop, stop)}
        onBlur={() => setTyped(undefined)}
        onChange={({ target }) => {
          setTyped(target.value);
          if (target.validity.valid) stopInPass(loop.id, target.valueAsNumber);
        }}
      />
      of {grouped(most)} of {titleOf(loop)}
    </label>
  );
}

export function StopControls() {
  const doc = useDoc();
  const stop = useDebug((state) => state.stop);
  const titles = new Map(allNodes(doc).map((node) => [node.id, titleOf(node)]));
  // A node that holds others ends after them.
  const inEndingOrder = (body: readonly DocNode[]): string[] =>
    body.flatMap(({ id, bodies = [] }) => [...bodies.flatMap(inEndingOrder), id]);
  const stops = [...inEndingOrder([...doc.setup, ...doc.graph]), THE_END];
  const position = stops.indexOf(stop?.id ?? THE_END);
  const go = (id: string): void => (id === THE_END ? runOnce() : runUpTo(id));
  return (
    <>
      <div className="cluster">
        Run up to
        <Select
          label="Run up to"
          value={stop?.id ?? THE_END}
          options={stops}
          caption={(id) => titles.get(id) ?? id}
          onChoose={go}
        />
        <Button
          label="Stop a node earlier"
          icon={ChevronLeft}
          text=""
          disabled={position <= 0}
          onClick={() => go(stops[position - 1])}
        />
        <Button
          label="Stop a node later"
          icon={ChevronRight}
          text=""
          disabled={!stop}
          onClick={() => go(stops[position + 1])}
        />
      </div>
      {stop && loopsAround(doc, stop.id).map((loop) => <PassField key={loop.id} loop={loop} stop={stop} />)}
    </>
  );
}
