// Compiles a document's sources. `update` needs the very same kernels, so each is kept until it or an import changes.

import type { Kernel, Module, Runtime } from 'kernelgraph';
import { inImportOrder } from '../document/imports.js';
import type { Outline, Outlines } from '../document/outlines.js';
import type { Doc, DocKernel } from '../document/schema.js';
import { describeKernel, moduleVariable } from '../program/describe.js';
import { Evaluator } from '../program/evaluate.js';
import { fileOf, messageOf, type Problem } from './problems.js';

export type Source = Kernel | Module;

interface Compilation {
  readonly kernel: DocKernel;
  readonly imports: readonly Compilation[];
  readonly result: Promise<Source>;
}

export interface Compiled {
  /** Those with no error, by name. */
  readonly kernels: Readonly<Record<string, Source>>;
  readonly problems: readonly Problem[];
}

async function compile(gpu: Runtime, kernel: DocKernel, imports: readonly Compilation[]): Promise<Source> {
  const modules: Record<string, Source> = {};
  for (const {
    kernel: { name },
    result,
  } of imports) {
    modules[moduleVariable(name)] = await result.catch((cause: unknown) => {
      throw new Error(`Its import '${name}' has an error.`, { cause });
    });
  }
  return new Evaluator({ gpu, ...modules }).evaluate(describeKernel(kernel)) as Promise<Source>;
}

const isCompilationOf = (known: Compilation, kernel: DocKernel, imports: readonly Compilation[]): boolean =>
  (known.kernel === kernel || JSON.stringify(known.kernel) === JSON.stringify(kernel)) &&
  known.imports.every((module, position) => module === imports[position]);

function outlineOf({ source }: DocKernel, compiled: Source): Outline {
  const kernels: [string | undefined, Kernel][] =
    'kernels' in compiled ? Object.entries(compiled.kernels) : [[undefined, compiled]];
  const entries = new Map(kernels.map(([name, { parameters }]) => [name, parameters]));
  return { source, entries, structs: Object.keys(compiled.types) };
}

export class Sources {
  #compilations = new Map<string, Compilation>();

  constructor(readonly gpu: Runtime) {}

  async compile(doc: Doc): Promise<Compiled> {
    const compilations = new Map<string, Compilation>();
    for (const kernel of inImportOrder(doc.kernels)) {
      const imports = (kernel.imports ?? []).map((name) => compilations.get(name)!);
      const known = this.#compilations.get(kernel.name);
      const isKnown = known && isCompilationOf(known, kernel, imports);
      compilations.set(
        kernel.name,
        isKnown ? known : { kernel, imports, result: compile(this.gpu, kernel, imports) },
      );
    }
    this.#compilations = compilations;

    const kernels = Object.create(null) as Record<string, Source>;
    const problems: Problem[] = [];
    const settle = async ({ kernel: { name }, result }: Compilation): Promise<void> => {
      try {
        kernels[name] = await result;
      } catch (error) {
        // Some errors of a module show only where it is used.
        problems.push({ about: 'kernel', name: fileOf(doc, error) ?? name, message: messageOf(error) });
      }
    };
    await Promise.all([...compilations.values()].map(settle));
    return { kernels, problems };
  }

  /** A source with an error keeps its `former` outline, so that forms hold still while it is being typed. */
  async outline(doc: Doc, former: Outlines): Promise<Outlines> {
    const { kernels } = await this.compile(doc);
    const outlines = new Map<string, Outline>();
    for (const kernel of doc.kernels) {
      const { name } = kernel;
      const outline = name in kernels ? outlineOf(kernel, kernels[name]) : former.get(name);
      if (outline) outlines.set(name, outline);
    }
    return outlines;
  }
}
