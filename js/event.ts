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
    try {
      if (this.node)
        throw new KernelGraphError('recording', 'a recorded command does not run, so it is never done');
      if (this.#done) wasm.check_may_wait(this.#runtime.handle, this.#ticket);
      return (this.#done ??= wasm.wait(this.#runtime.handle, this.#ticket) as Promise<void>);
    } catch (refusal) {
      return Promise.reject(refusal as Error);
    }
  }

  /** @internal */
  static hasFields(value: object): boolean {
    return #ticket in value;
  }

  /** @internal Keeps frameworks from wrapping it in a proxy. */
  get [Symbol.toStringTag](): string {
    return 'Event';
  }

  /** @internal */
  get numbers(): number[] {
    return [this.#runtime.handle, this.node?.graph.handle ?? 0, this.node?.index ?? 0];
  }
}
