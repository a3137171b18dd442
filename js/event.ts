import { KernelGraphError } from './error.js';
import type { Node } from './graph.js';
import type { Runtime } from './runtime.js';
import * as wasm from './wasm/kernelgraph.js';

/** Stands for a submitted command. */
export class Event {
  /** @internal */
  static readonly what = 'an event';
  readonly #runtime: Runtime;
  readonly #ticket: number;
  #done: Promise<void> | undefined;

  /** @internal */
  constructor(
    runtime: Runtime,
    ticket: number,
    /** The node that the command became, if it was recorded. */
    readonly node: Node | undefined,
  ) {
    this.#runtime = runtime;
    this.#ticket = ticket;
  }

  /** Resolves when the work has run and host memory that it wrote is current. Rejects if it failed. */
  get done(): Promise<void> {
    // Waiting is refused while a graph records, and that refusal must not stick.
    return this.#runtime.recording ? this.#wait() : (this.#done ??= this.#wait());
  }

  async #wait(): Promise<void> {
    if (this.node)
      throw new KernelGraphError('recording', 'a recorded command does not run, so it is never done');
    await wasm.wait(this.#runtime.handle, this.#ticket);
  }

  /** @internal */
  get numbers(): number[] {
    return [this.#runtime.handle, this.node?.graph.handle ?? 0, this.node?.index ?? 0];
  }
}
