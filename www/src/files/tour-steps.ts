// The tour: one document that grows by a step at a time. Each shares with the last all that it leaves alone, so the
// playground takes it as it would take a user's edit.

import { produce } from 'immer';
import { blankDocument, type Doc } from '../document/schema.js';

export interface TourStep {
  readonly title: string;
  readonly text: string;
  /** The part of the page to look at. */
  readonly spot: 'graph' | 'workbench' | 'output' | 'status';
  readonly doc: Doc;
  /** The node whose form is open. */
  readonly nodeId?: string;
}

const WAVE = `// Runs once for each i of its range.
@kernel fn wave(@index i: u32, turns: f32, x: array<f32>) {
  x[i] *= sin(turns * 6.283 * f32(i) / 256.0);
}
`;

const filled = produce(blankDocument(), (doc) => {
  doc.title = 'Tour';
  doc.buffers.push({ name: 'x', type: 'f32', shape: [256] });
  doc.graph.push({ id: 'fill', type: 'fill', args: { buffer: 'x', value: 1 } });
  doc.views.push({ buffer: 'x', kind: 'plot' });
});

const waved = produce(filled, (doc) => {
  doc.kernels.push({ name: 'wave', type: 'kernel', source: WAVE });
  doc.graph.push({ id: 'wave', type: 'kernel', kernel: 'wave', args: { turns: 2.5, x: 'x' }, range: [256] });
});

const summed = produce(waved, (doc) => {
  doc.buffers.push({ name: 'total', type: 'f32', shape: [1] });
  doc.graph.push({ id: 'sum', type: 'reduce', operator: 'add', args: { from: 'x', to: 'total' } });
  doc.views.push({ buffer: 'total', kind: 'table' });
});

const sliding = produce(summed, (doc) => {
  doc.params.push({ name: 'turns', value: 2.5, control: { kind: 'slider', min: 0, max: 8, step: 0.1 } });
  doc.graph[1].args!.turns = 'turns';
});

const halved = produce(sliding, (doc) => {
  doc.graph[1].range = [128];
});

export const TOUR: readonly TourStep[] = [
  {
    title: 'A graph of commands',
    text: 'This graph has one node, which fills the buffer x with ones. Give it another value in its form, and the plot follows.',
    spot: 'graph',
    doc: filled,
    nodeId: 'fill',
  },
  {
    title: 'A kernel',
    text: 'A kernel is a WGSL function. This one changes x, so it runs after the fill: the dashed edge came by itself. Try cos in place of sin.',
    spot: 'workbench',
    doc: waved,
  },
  {
    title: 'The compiler',
    text: 'A reduction now adds x up. The nodes have the same badge because the compiler made one dispatch of them. The Compiler tab has its WGSL.',
    spot: 'graph',
    doc: summed,
  },
  {
    title: 'A param',
    text: 'The number of turns is now a param. Drag its slider: the same executable runs again with the new value, and nothing compiles.',
    spot: 'output',
    doc: sliding,
  },
  {
    title: 'An update',
    text: 'The kernel’s range is now 128, so the wave covers half of x. The status bar says that the executable took this in place. From here, Export gives you the graph as TypeScript.',
    spot: 'status',
    doc: halved,
    nodeId: 'wave',
  },
];
