import { checkNoSurplus } from './check.js';
import * as wasm from './wasm/kernelgraph.js';

let collector: FinalizationRegistry<number> | undefined;

/** An object that lives in the wasm. Collection is the backstop for those that are never disposed. */
export abstract class Handled {
  /** @internal */
  declare readonly handle: number;

  /** @internal */
  constructor(handle: number) {
    Object.defineProperty(this, 'handle', { value: handle });
    (collector ??= new FinalizationRegistry(wasm.free)).register(this, handle);
  }

  /** @internal Keeps it from passing for a struct's value. */
  get [Symbol.toStringTag](): string {
    return 'KernelGraphObject';
  }
}

/** An object that holds GPU memory. It works with `using`. */
export abstract class Resource extends Handled implements Disposable {
  /** Frees it once the work already submitted is over. Later use is refused; a second call does nothing. */
  dispose(...surplus: []): void {
    checkNoSurplus('dispose()', surplus, 'call it with nothing, on the object to be freed');
    wasm.dispose(this.handle);
  }

  declare [Symbol.dispose]: () => void;
}

function disposeOnExit(this: Resource): void {
  this.dispose();
}

// Safari has no `Symbol.dispose`. There, compilers of `using` look for the registered symbol.
for (const key of [Symbol.dispose as symbol | undefined, Symbol.for('Symbol.dispose')]) {
  if (key)
    Object.defineProperty(Resource.prototype, key, {
      value: disposeOnExit,
      writable: true,
      configurable: true,
    });
}
