// A run that stops at a node. It works on the document's own buffers and textures, so that the views show them there, and keeps
// copies to put back, so that the next run starts from a whole one.

import { copy, type Buffer, type Command, type Runtime } from 'kernelgraph';
import { named, stageOf } from '../document/lookup.js';
import type { Doc } from '../document/schema.js';
import { nodesUpToStop, type Stop } from '../document/stops.js';
import type { Build, Builder } from './build.js';
import { waitThroughAsserts } from './journal.js';
import type { Start } from './start.js';
import { textureLevels } from './texture-levels.js';

interface Saved {
  readonly spare: Buffer;
  readonly restore: Command;
}

export class PartialRun {
  readonly #saved: Saved[] = [];

  private constructor(
    readonly gpu: Runtime,
    /** Its `graph` is what runs, and its temps are its own. */
    readonly build: Build,
    readonly isOfSetup: boolean,
  ) {}

  /** `doc` builds as `whole` did, and has the params' values. */
  static async plan(builder: Builder, whole: Build, doc: Doc, stop: Stop): Promise<PartialRun> {
    const lasting = Object.entries(whole.buffers).filter(([name]) => !named(doc.buffers, name)!.temp);
    const part = { ...doc, setup: [], graph: nodesUpToStop(doc, stop, whole.edges) };
    const buffers = Object.assign(Object.create(null) as object, Object.fromEntries(lasting));
    const build = await builder.build(part, { ...whole, buffers });
    if (build.problems.length > 0) throw new Error(build.problems[0].message);
    return new PartialRun(builder.gpu, build, stageOf(doc, stop.id) === 'setup');
  }

  async run(start: Start): Promise<void> {
    const { gpu, build } = this;
    for (const { name } of build.doc.buffers.filter(({ temp }) => !temp)) {
      const buffer = build.buffers[name];
      const spare = gpu.buffer(buffer.type, buffer.shape);
      this.#saved.push({ spare, restore: copy(spare, buffer) });
      gpu.submit(copy(buffer, spare));
    }
    for (const { view, type } of textureLevels(gpu, build)) {
      const spare = gpu.buffer(type, view.shape);
      this.#saved.push({ spare, restore: copy(spare, view) });
      gpu.submit(copy(view, spare));
    }
    if (this.isOfSetup) await start.refill();
    await waitThroughAsserts(gpu.submit(build.graph));
  }

  undo(): void {
    for (const { spare, restore } of this.#saved.splice(0)) {
      this.gpu.submit(restore);
      spare.dispose();
    }
    for (const { name, temp } of this.build.doc.buffers) if (temp) this.build.buffers[name].dispose();
  }
}
