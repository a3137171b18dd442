import { copy, memset, type Buffer, type Graph, type Runtime } from 'kernelgraph';
import type { DocTexture } from '../document/schema.js';
import { TEXEL_TYPES } from '../document/textures.js';
import { disposeBuffers, type Build } from './build.js';
import { waitThroughAsserts } from './journal.js';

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
    for (const texture of doc.textures ?? []) this.#clearOnRefill(texture);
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

  /** A temp is all zeros, and is never written. */
  #clearOnRefill({ name, format, levels = 1 }: DocTexture): void {
    for (let baseMipLevel = 0; baseMipLevel < levels; baseMipLevel++) {
      const level = this.gpu.texture(this.build.textures[name], { baseMipLevel, mipLevelCount: 1 });
      this.#refill.add(copy(this.#refill.temp(TEXEL_TYPES[format], level.shape), level));
    }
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
