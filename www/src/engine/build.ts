// Turns a document into kernels, buffers, textures and graphs. Nothing runs here.

import type { Buffer, Graph, Node, Param, Runtime } from 'kernelgraph';
import type { Edge } from '../document/edges.js';
import type { Doc } from '../document/schema.js';
import {
  describeBuffer,
  describeGraph,
  describeParam,
  describeSampler,
  describeTexture,
  TEXTURE_USAGE,
} from '../program/describe.js';
import { Evaluator } from '../program/evaluate.js';
import type { Call } from '../program/expression.js';
import { messageOf, type Problem } from './problems.js';
import { Sources, type Source } from './sources.js';

export interface Findings {
  /** The automatic ones of both stages. */
  readonly edges: readonly Edge[];
  readonly problems: readonly Problem[];
}

/** What one build can hand on to the next. */
interface Resources {
  readonly buffers: Readonly<Record<string, Buffer>>;
  readonly textures: Readonly<Record<string, GPUTexture>>;
  readonly samplers: Readonly<Record<string, GPUSampler>>;
}

export interface Build extends Findings, Resources {
  readonly doc: Doc;
  readonly kernels: Readonly<Record<string, Source>>;
  readonly params: Readonly<Record<string, Param>>;
  readonly setup: Graph;
  readonly graph: Graph;
  /** The nodes of `graph` and its bodies, with their ids. */
  readonly nodes: readonly (readonly [string, Node])[];
  /** Of the nodes of both stages. */
  readonly ids: ReadonlyMap<Node, string>;
}

export class Builder {
  readonly sources: Sources;

  constructor(readonly gpu: Runtime) {
    this.sources = new Sources(gpu);
  }

  /** Makes the resources too, unless given those to keep. Of the textures it makes only those listed. */
  async build(doc: Doc, kept?: Resources, textures = doc.textures): Promise<Build> {
    const { gpu } = this;
    const { kernels, problems: inSources } = await this.sources.compile(doc);
    const problems = [...inSources];
    const report = (about: Problem['about'], name: string, error: unknown): void =>
      void problems.push({ about, name, message: messageOf(error) });
    const graph = gpu.graph();
    const scope = { gpu, graph, kernels, TEXTURE_USAGE };

    const maker = new Evaluator(scope);
    function define<Definition extends { name: string }, T>(
      about: Problem['about'],
      definitions: readonly Definition[] | undefined,
      describe: (definition: Definition) => Call,
      made?: Readonly<Record<string, T>>,
    ): Record<string, T> {
      const table = Object.create(null) as Record<string, T>;
      for (const definition of definitions ?? []) {
        try {
          table[definition.name] = made?.[definition.name] ?? (maker.evaluate(describe(definition)) as T);
        } catch (error) {
          report(about, definition.name, error);
        }
      }
      return table;
    }
    const params: Build['params'] = define('param', doc.params, describeParam);
    const values = {
      buffers: define('buffer', doc.buffers, (buffer) => describeBuffer(doc, buffer), kept?.buffers),
      textures: define('texture', textures, (texture) => describeTexture(doc, texture), kept?.textures),
      samplers: define('sampler', doc.samplers, describeSampler, kept?.samplers),
      params,
    };

    const evaluator = new Evaluator({ ...scope, ...values }, (id, error) => report('node', id, error));
    evaluator.populate(graph, describeGraph(doc, doc.graph));
    const nodes = [...evaluator.nodes];
    const setup = evaluator.populate(gpu.graph(), describeGraph(doc, doc.setup));
    const { ids, automaticEdges: edges } = evaluator;
    return { doc, kernels, ...values, setup, graph, nodes, ids, edges, problems };
  }

  /**
   * Takes no GPU memory. Temps stand in for the buffers; nothing can for a texture, so a node that uses one has an
   * error here, and its edges are presumed.
   */
  examine(doc: Doc): Promise<Findings> {
    const buffers = doc.buffers.map((buffer) => ({ ...buffer, temp: true }));
    return this.build({ ...doc, buffers }, undefined, []);
  }
}

export function disposeBuffers({ buffers, textures }: Build): void {
  for (const buffer of Object.values(buffers)) buffer.dispose();
  for (const texture of Object.values(textures)) texture.destroy();
}
