// The plan in short: a loop's body stands once, under its count.

import type { Profile } from 'kernelgraph';
import { useState } from 'react';
import { grouped } from '../../document/limits.js';
import { allNodes, titleOf } from '../../document/lookup.js';
import type { DocNode } from '../../document/schema.js';
import type { EntrySummary } from '../../engine/plan-summary.js';
import { useDoc } from '../../state/editor.js';
import { Tabs } from '../buttons.js';
import { SourceEditor } from '../code/source-editor.js';
import { NodeLink } from '../links.js';
import { dispatchColor } from '../palette.js';
import { Remarks } from './remarks.js';
import { formatTime } from './speed.js';

const LISTED_ENTRIES = 200;

type Nodes = ReadonlyMap<string | undefined, DocNode>;

/** How often a run makes the entry's dispatches, and their mean time. */
function timeOf({ dispatches, count }: EntrySummary, profile: Profile | undefined): string {
  if (!profile) return count > 1 ? `${grouped(count)} ×` : '';
  const timings = dispatches.flatMap((position) => profile.dispatches.at(position) ?? []);
  const made = timings.reduce((sum, { passes }) => sum + passes, 0);
  if (made === 0) return 'skipped';
  const mean = timings.reduce((sum, { passes, milliseconds }) => sum + passes * milliseconds, 0) / made;
  const time = mean < profile.resolution ? `< ${formatTime(profile.resolution)}` : formatTime(mean);
  return made > 1 ? `${grouped(made)} × ${time}` : time;
}

function workOf({ zeroes, ids }: EntrySummary, nodes: Nodes): string {
  const titles = ids.flatMap((id) => nodes.get(id) ?? []).map(titleOf);
  const counted = [...Map.groupBy(titles, (title) => title)].map(([title, { length }]) =>
    length > 1 ? `${length} × ${title}` : title,
  );
  return [...zeroes.map((temp) => `zeroing ${temp}`), ...counted].join(', ');
}

function Shaders({ shaders }: Pick<EntrySummary, 'shaders'>) {
  const names = shaders.map(({ position }) => `dispatch ${position + 1}`);
  const [chosen, choose] = useState<string>();
  const shown = Math.max(0, names.indexOf(chosen ?? ''));
  return (
    <>
      {shaders.length > 1 && (
        <div className="kernel-list">
          <Tabs label="Shaders" className="chips" tabs={names} current={names[shown]} onChoose={choose} />
        </div>
      )}
      <SourceEditor label={`WGSL of ${names[shown]}`} source={shaders[shown].wgsl} />
    </>
  );
}

interface EntryProps {
  entry: EntrySummary;
  nodes: Nodes;
  profile: Profile | undefined;
}

function Entry({ entry, nodes, profile }: EntryProps) {
  const [isOpen, setOpen] = useState(false);
  const { dispatches, passes, repeat, shaders } = entry;
  const [first] = dispatches;
  return (
    <li className={repeat && 'repeated'}>
      <button
        type="button"
        aria-expanded={isOpen}
        title="Show the generated WGSL"
        onClick={() => setOpen(!isOpen)}
      >
        <span className="badge" style={{ background: dispatchColor(first) }}>
          {first + 1}
          {dispatches.length > 1 && '+'}
        </span>
        <span className="grow">
          {workOf(entry, nodes)} <span className="muted">{passes.join(' · ')}</span>
        </span>
        <time>{timeOf(entry, profile)}</time>
      </button>
      <Remarks entry={entry} />
      {isOpen && <Shaders shaders={shaders} />}
    </li>
  );
}

function LoopHeading({ loop, count }: { loop: DocNode; count: number }) {
  return (
    <li className="loop-heading">
      <p>
        <NodeLink id={loop.id} /> {loop.type === 'loop' && 'at most '}
        {grouped(count)} {count === 1 ? 'pass' : 'passes'}
      </p>
    </li>
  );
}

export function Outline({ outline, profile }: { outline: readonly EntrySummary[]; profile?: Profile }) {
  const nodes: Nodes = new Map(allNodes(useDoc()).map((node) => [node.id, node]));
  const unlisted = outline.length - LISTED_ENTRIES;
  return (
    <ol className="dispatches" aria-label="Dispatches">
      {outline.slice(0, LISTED_ENTRIES).flatMap((entry, position) => {
        const { repeat } = entry;
        const loop = repeat?.id !== outline[position - 1]?.repeat?.id && nodes.get(repeat?.id);
        return [
          loop && <LoopHeading key={`loop ${position}`} loop={loop} count={repeat!.count} />,
          <Entry key={position} entry={entry} nodes={nodes} profile={profile} />,
        ];
      })}
      {unlisted > 0 && <li className="muted">and {grouped(unlisted)} more</li>}
    </ol>
  );
}
