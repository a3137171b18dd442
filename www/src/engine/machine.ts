// Keeps the last good version of a document ready to run, and brings it up to date as cheaply as it can.

import {
  KernelGraphError,
  type Buffer,
  type Executable,
  type Node,
  type Runtime,
  type Value,
} from 'kernelgraph';
import type { Edge } from '../document/edges.js';
import { buildsAlike, startsAlike } from '../document/likeness.js';
import { named, namesUsedIn } from '../document/lookup.js';
import type { Doc } from '../document/schema.js';
import type { Stop } from '../document/stops.js';
import { describeLiteral } from '../program/describe.js';
import { Builder, type Build, type Findings } from './build.js';
import type { Subject } from './pictures/painter.js';
import { waitThroughAsserts, type Journal } from './journal.js';
import { PartialRun } from './partial-run.js';
import { Places } from './places.js';
import { summarizePlan, type PlanSummary } from './plan-summary.js';
import { withPresumedEdges, type Examined } from './presumed-edges.js';
import { fileOf, messageOf, type Problem } from './problems.js';
import { Start } from './start.js';
import { Gallery } from './views.js';

interface Outcome extends Findings {
  /** Missing if the document has problems, and the last good version stays. */
  readonly change?: 'update' | 'finalize';
  readonly restarted?: boolean;
}

/** How the buffers came by what they hold. */
export interface Provenance {
  /** The document of the last run, or of Setup if there was none. Missing if an older version ran in its place. */
  readonly doc?: Doc;
  /** Since Setup. */
  readonly runs: number;
}

interface Version {
  readonly build: Build;
  readonly executable: Executable;
  /** Those that the executable was finalized with. Its plan names them even after an update. */
  readonly nodes: readonly Node[];
  readonly optimize: boolean;
}

/** A generic kernel's error shows only at finalize. */
function lateProblem(doc: Doc, error: unknown): Problem {
  const file = fileOf(doc, error);
  return { about: file ? 'kernel' : 'graph', name: file ?? '', message: messageOf(error) };
}

const placesOf = ({ build, nodes }: Version): Places =>
  new Places(build.doc, new Map(nodes.map((node, position) => [node, build.nodes[position][0]])));

export class Machine {
  readonly builder: Builder;
  readonly gallery: Gallery;
  #version: Version | undefined;
  #start: Start | undefined;
  #provenance: Provenance = { runs: 0 };
  /** The last version in which every node was sound, whether it ran or not. */
  #sound: Examined | undefined;
  /** A failed run leaves its buffers marked, and may have undone an update. */
  #failed = false;
  /** Set while the buffers are as they were at a stop. */
  #partial: PartialRun | undefined;

  /** A runtime in debug mode reports to `journal`. */
  constructor(
    readonly gpu: Runtime,
    readonly journal?: Journal,
  ) {
    this.builder = new Builder(gpu);
    this.gallery = new Gallery(gpu, (name) => this.#subject(name));
  }

  /** The document that runs. */
  get doc(): Doc | undefined {
    return this.#version?.build.doc;
  }

  get provenance(): Provenance {
    return this.#provenance;
  }

  /** Whether the executable can run `doc` as it is. It is given the params' values to find out. */
  accepts(doc: Doc, optimize: boolean): boolean {
    if (this.#failed || this.#version?.optimize !== optimize) return false;
    return buildsAlike(this.#version.build.doc, doc) && this.setParams(doc).length === 0;
  }

  /** The document's automatic edges. Finding them runs nothing. */
  async examine(doc: Doc): Promise<readonly Edge[]> {
    return this.#edgesOf({ ...(await this.builder.examine(doc)), doc });
  }

  #edgesOf({ doc, edges, problems }: Examined): readonly Edge[] {
    const found = { doc, edges, problems };
    if (problems.every(({ about }) => about !== 'node')) this.#sound = found;
    return withPresumedEdges(found, this.#sound);
  }

  async adopt(doc: Doc, optimize: boolean): Promise<Outcome> {
    this.#leaveStop();
    const last = this.#version;
    const keeps = last && !this.#failed && startsAlike(last.build.doc, doc);
    const build = await this.builder.build(doc, keeps ? last.build : undefined);
    const start = keeps ? undefined : new Start(this.gpu, build);
    const edges = this.#edgesOf(build);
    let { problems } = build;
    try {
      if (problems.length === 0) {
        await start?.reach();
        this.#version = this.#updated(build, optimize) ?? (await this.#finalized(build, optimize));
      }
    } catch (error) {
      problems = [lateProblem(doc, error)];
    }
    if (problems.length > 0) {
      start?.dispose();
      return { problems, edges };
    }
    this.#failed = false;
    const inPlace = last?.executable === this.#version?.executable;
    if (!inPlace) last?.executable.dispose();
    if (start) {
      this.#start?.dispose();
      this.#start = start;
      this.#provenance = { doc, runs: 0 };
      this.#noteSetup();
    }
    // Their lines may have moved.
    this.journal?.forgetRuns();
    return { problems, edges, change: inPlace ? 'update' : 'finalize', restarted: !keeps };
  }

  #updated(build: Build, optimize: boolean): Version | undefined {
    if (this.#failed || this.#version?.optimize !== optimize) return undefined;
    try {
      this.#version.executable.update(build.graph);
      return { ...this.#version, build };
    } catch (error) {
      if (error instanceof KernelGraphError && error.code === 'update') return undefined;
      throw error;
    }
  }

  async #finalized(build: Build, optimize: boolean): Promise<Version> {
    const executable = await build.graph.finalize({ optimize });
    return { build, executable, optimize, nodes: build.nodes.map(([, node]) => node) };
  }

  /** Finalizes the same graph again, for what tuning has found since. */
  async replan(): Promise<void> {
    if (!this.#version) return;
    const { build, executable, optimize } = this.#version;
    this.#version = await this.#finalized(build, optimize);
    executable.dispose();
  }

  get plan(): PlanSummary | undefined {
    return this.#version && summarizePlan(this.#version.executable, placesOf(this.#version));
  }

  /** Gives the executable the values that `doc` has for its params, and the pointer's. */
  setParams(doc: Doc, pointer?: readonly number[]): Problem[] {
    if (!this.#version) return [];
    const { build, executable } = this.#version;
    const used = namesUsedIn(build.doc.graph);
    return doc.params.flatMap(({ name, value, control }): Problem[] => {
      if (!used.has(name) || !build.params[name]) return [];
      try {
        const live = control?.kind === 'pointer' ? pointer : undefined;
        executable.set(build.params[name], live ?? (describeLiteral(value) as Value));
        return [];
      } catch (error) {
        return [{ about: 'param', name, message: messageOf(error) }];
      }
    });
  }

  /** Runs the last good version, on behalf of `doc`. Gives whether an `assert` failed. */
  async run(doc: Doc): Promise<boolean> {
    const version = this.#version;
    if (!version) return false;
    this.#leaveStop();
    const runs = this.#provenance.runs + 1;
    this.#provenance = { doc: buildsAlike(version.build.doc, doc) ? doc : undefined, runs };
    try {
      return await waitThroughAsserts(this.gpu.submit(version.executable));
    } catch (error) {
      this.#failed = true;
      throw error;
    } finally {
      this.journal?.closeRun(runs, placesOf(version));
    }
  }

  /** Makes the next run of `doc`, which it must accept, as far as the stop. Whatever it does next takes that back. */
  async runUpTo(doc: Doc, stop: Stop): Promise<void> {
    this.#leaveStop();
    const partial = await PartialRun.plan(this.builder, this.#version!.build, doc, stop);
    this.#partial = partial;
    await partial.run(this.#start!);
    this.journal?.forgetRuns();
    // Setup's reports are there already.
    const ids = partial.isOfSetup ? new Map<Node, string>() : partial.build.ids;
    this.journal?.closeRun(this.#provenance.runs + 1, new Places(doc, ids));
  }

  #leaveStop(): void {
    if (!this.#partial) return;
    this.#partial.undo();
    this.#partial = undefined;
    this.journal?.forgetRuns();
  }

  #noteSetup(): void {
    const { doc, ids } = this.#start!.build;
    this.journal?.clear();
    this.journal?.closeRun(0, new Places(doc, ids));
  }

  /** Takes the buffers back to where Setup left them. */
  async startOver(): Promise<void> {
    this.#leaveStop();
    if (!this.#start || this.#provenance.runs === 0) return;
    await this.#start.goBack();
    this.#provenance = { doc: this.doc, runs: 0 };
    this.#noteSetup();
  }

  /** Gives nothing for a temp, or a buffer that the running version lacks. */
  buffer(name: string): Buffer | undefined {
    const build = this.#version?.build;
    return build && !named(build.doc.buffers, name)?.temp ? build.buffers[name] : undefined;
  }

  #subject(name: string): Subject | undefined {
    const buffer = this.buffer(name);
    if (!buffer) return undefined;
    const { doc, kernels } = this.#version!.build;
    const { type, headings } = named(doc.buffers, name)!;
    return { buffer, headings, structs: typeof type === 'string' ? {} : kernels[type.kernel].types };
  }

  /** A buffer, or in debug mode a temp, as the last run or stop has left it. Gives nothing for a temp that it left alone. */
  lookInto(name: string): Buffer | undefined {
    const build = this.#partial?.build ?? this.#version?.build;
    if (!build || !named(build.doc.buffers, name)?.temp) return this.buffer(name);
    const hasRun = this.#partial !== undefined || this.#provenance.runs > 0;
    return hasRun && namesUsedIn(build.doc.graph).has(name) ? build.buffers[name] : undefined;
  }

  clear(): void {
    this.#leaveStop();
    this.journal?.clear();
    this.gallery.clear();
    this.#version?.executable.dispose();
    this.#start?.dispose();
    this.#version = this.#start = this.#sound = undefined;
  }
}
