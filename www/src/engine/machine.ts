// Keeps the last good version of a document ready to run, and brings it up to date as cheaply as it can.

import {
  KernelGraphError,
  type Buffer,
  type Executable,
  type Node,
  type Runtime,
  type Value,
} from 'kernelgraph';
import { named, nodesIn } from '../document/lookup.js';
import type { Doc } from '../document/schema.js';
import { describeLiteral } from '../program/describe.js';
import { Builder, buildsAlike, disposeBuffers, startsAlike, type Build, type Findings } from './build.js';
import { summarizePlan, type PlanSummary } from './plan-summary.js';
import { lineOf, messageOf, type Problem } from './problems.js';

interface Outcome extends Findings {
  /** Missing if the document has problems, and the last good version stays. */
  readonly change?: 'update' | 'finalize';
  readonly restarted?: boolean;
}

interface Version {
  readonly build: Build;
  readonly executable: Executable;
  /** Those that the executable was finalized with. Its plan names them even after an update. */
  readonly nodes: readonly Node[];
  readonly optimize: boolean;
}

/** A generic kernel's error shows only at finalize, and quotes the line. */
function lateProblem({ kernels }: Doc, error: unknown): Problem {
  const message = messageOf(error);
  const culprit = kernels.find(({ source }) => {
    const line = source.split('\n')[(lineOf(message) ?? 0) - 1]?.trim();
    return line && message.includes(line);
  });
  return { about: culprit ? 'kernel' : 'graph', name: culprit?.name ?? '', message };
}

export class Machine {
  readonly builder: Builder;
  #version: Version | undefined;
  /** A failed run leaves its buffers marked, and may have undone an update. */
  #failed = false;

  constructor(readonly gpu: Runtime) {
    this.builder = new Builder(gpu);
  }

  /** The document that runs. */
  get doc(): Doc | undefined {
    return this.#version?.build.doc;
  }

  isCurrent(doc: Doc, optimize: boolean): boolean {
    return !this.#failed && this.#version?.optimize === optimize && buildsAlike(this.#version.build.doc, doc);
  }

  async adopt(doc: Doc, optimize: boolean, restart: boolean): Promise<Outcome> {
    const last = this.#version;
    const keeps = last && !restart && !this.#failed && startsAlike(last.build.doc, doc);
    const build = await this.builder.build(doc, keeps ? last.build.buffers : undefined);
    const { edges } = build;
    let { problems } = build;
    try {
      if (problems.length === 0) {
        if (!keeps && doc.setup.length > 0) await this.gpu.submit(build.setup).done;
        this.#version = this.#updated(build, optimize) ?? (await this.#finalized(build, optimize));
      }
    } catch (error) {
      problems = [lateProblem(doc, error)];
    }
    if (problems.length > 0) {
      if (!keeps) disposeBuffers(build);
      return { problems, edges };
    }
    this.#failed = false;
    const inPlace = last?.executable === this.#version?.executable;
    if (!inPlace) last?.executable.dispose();
    if (last && !keeps) disposeBuffers(last.build);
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

  get plan(): PlanSummary | undefined {
    if (!this.#version) return undefined;
    const { executable, build, nodes } = this.#version;
    return summarizePlan(
      executable,
      new Map(nodes.map((node, position) => [node, build.nodes[position][0]])),
    );
  }

  /** Gives the executable the values that `doc` has for its params, and the pointer's. */
  setParams(doc: Doc, pointer: readonly number[] | undefined): Problem[] {
    if (!this.#version) return [];
    const { build, executable } = this.#version;
    const used = new Set(nodesIn(build.doc.graph).flatMap(({ args = {} }) => Object.values(args)));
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

  async run(): Promise<void> {
    try {
      if (this.#version) await this.gpu.submit(this.#version.executable).done;
    } catch (error) {
      this.#failed = true;
      throw error;
    }
  }

  /** Gives nothing for a temp, or a buffer that the running version lacks. */
  buffer(name: string): Buffer | undefined {
    const build = this.#version?.build;
    return build && !named(build.doc.buffers, name)?.temp ? build.buffers[name] : undefined;
  }

  clear(): void {
    this.#version?.executable.dispose();
    if (this.#version) disposeBuffers(this.#version.build);
    this.#version = undefined;
  }
}
