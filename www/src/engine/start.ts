import { copy, memset, type Buffer, type Graph, type Runtime } from 'kernelgraph';
import { disposeBuffers, type Build } from './build.js';
import { waitThroughAsserts } from './journal.js';
import { textureLevels } from './texture-levels.js';

/** Where a build's buffers and textures start: their data or zeros, and then Setup. It owns them. */
export class Start {
  /** The buffers' data. A slider goes back to it at every step, so it stays on the GPU. */
  readonly #originals: Buffer[] = [];
  readonly #refill: Graph;

  constructor(
    readonly gpu: Runtime,
    readonly build: Build,
  ) {
    this.#refill = gpu.graph();
  }

  /** For buffers that are still fresh. */
  async reach(): Promise<void> {
    const { doc, buffers } = this.build;
    for (const { name, data } of doc.buffers.filter(({ temp }) => !temp)) {
      const buffer = buffers[name];
      this.#refill.add(data ? copy(this.#originalOf(buffer), buffer) : memset(buffer, 0));
    }
    // A temp that is never written is all zeros.
    for (const { view, type } of textureLevels(this.gpu, this.build))
      this.#refill.add(copy(this.#refill.temp(type, view.shape), view));
    // A still document is sure to go back, and its sliders should not have to wait for that to compile.
    await (doc.animated ? this.#setUp() : this.goBack());
  }

  async goBack(): Promise<void> {
    await Promise.all([this.refill(), this.#setUp()]);
  }

  /** Gives the buffers their data or zeros, with no Setup. */
  async refill(): Promise<void> {
    await this.gpu.submit(this.#refill).done;
  }

  #originalOf(buffer: Buffer): Buffer {
    const original = this.gpu.buffer(buffer.type, buffer.shape);
    this.#originals.push(original);
    this.gpu.submit(copy(buffer, original));
    return original;
  }

  async #setUp(): Promise<void> {
    if (this.build.doc.setup.length > 0) await waitThroughAsserts(this.gpu.submit(this.build.setup));
  }

  dispose(): void {
    for (const original of this.#originals) original.dispose();
    disposeBuffers(this.build);
  }
}
