// What the page shows of the running document.

import type { Info } from 'kernelgraph';
import { create } from 'zustand';
import type { Edge } from '../document/edges.js';
import type { Outlines } from '../document/outlines.js';
import type { Provenance } from '../engine/machine.js';
import type { Measurement, Tuning } from '../engine/measure.js';
import type { PlanSummary } from '../engine/plan-summary.js';
import type { Problem } from '../engine/problems.js';
import type { Shown } from '../engine/views.js';

export interface RunState extends Shown {
  /** Why there is no WebGPU, if there is none. */
  readonly unsupported?: string;
  readonly adapter?: Info;
  readonly optimize: boolean;
  /** The tasks that are waiting or under way, but for the frames of playing. */
  readonly pending: number;
  readonly activity?: string;
  readonly playing: boolean;
  /** Since the buffers were made or reset. */
  readonly runs: number;
  /** Of what the views show. */
  readonly provenance?: Provenance;
  readonly problems: readonly Problem[];
  /** The automatic ones. Only the runtime knows them, so there are none without WebGPU. */
  readonly edges?: readonly Edge[];
  /** Only the runtime knows these too. */
  readonly outlines: Outlines;
  readonly plan?: PlanSummary;
  /** How the last edit reached the executable. */
  readonly change?: string;
  readonly measurement?: Measurement;
  /** What the last tuning of this plan has gained. */
  readonly tuning?: Tuning;
}

export const NOTHING_RUN = {
  runs: 0,
  provenance: undefined,
  problems: [],
  edges: undefined,
  outlines: new Map(),
  plan: undefined,
  change: undefined,
  contents: new Map(),
  drawings: new Map(),
  measurement: undefined,
  tuning: undefined,
} satisfies Partial<RunState>;

export const useRun = create<RunState>(() => ({
  ...NOTHING_RUN,
  unsupported: 'gpu' in navigator ? undefined : 'This browser does not offer WebGPU to this page.',
  optimize: true,
  pending: 0,
  playing: false,
}));
