import { refuse } from './check.js';
import type { Node } from './graph.js';
import { withNodes } from './plan.js';
import type { Runtime } from './runtime.js';
import * as wasm from './wasm/kernelgraph.js';

export type ReportKind = 'bounds' | 'race' | 'nan' | 'assert' | 'print';

/** One case that debug mode has met. docs/debugging.md says which kinds have which fields. */
export interface Report {
  readonly kind: ReportKind;
  /** All of it in words. For a `print`, only its text and its values. */
  readonly message: string;
  /** A command that was submitted by itself is the one node of a graph of its own. */
  readonly node: Node;
  /** These three are the place in the kernel's source. A built-in command has none. */
  readonly file: string | undefined;
  readonly line: number | undefined;
  readonly column: number | undefined;
  /** With a coordinate for each axis of the range. A reduction's result has none. */
  readonly item: readonly number[] | undefined;
  /** How many cases this place of this node has had in the run. Only the first few are reported. */
  readonly count: number;
  /** The parameter or the array that was indexed. */
  readonly name: string | undefined;
  /** As the kernel gave it, with one coordinate or several. One that has wrapped below zero is negative. */
  readonly index: readonly number[] | undefined;
  /** Of what the index lies outside. */
  readonly shape: readonly number[] | undefined;
  /** An atomic that changes its element, and a `combine`, count as stores. */
  readonly access: 'load' | 'store' | undefined;
  /** The other item of a race, unless only its group is known. */
  readonly otherItem: readonly number[] | undefined;
}

export type Reporter = (report: Report) => void;

/** A program that runs every frame would repeat its warnings without end. */
const WARNINGS_PER_PLACE = 4;

function consoleReporter(): Reporter {
  const warnings = new Map<string, number>();
  return ({ kind, message, node, file, line, column, item }) => {
    if (kind === 'print') {
      console.log(`${message}    (${node.label ?? file}, line ${line}, item ${item?.join(', ')})`);
      return;
    }
    const command = message.slice(0, message.indexOf(': '));
    const place = [kind, command, file, line, column].join();
    const earlier = warnings.get(place) ?? 0;
    warnings.set(place, earlier + 1);
    if (earlier < WARNINGS_PER_PLACE) console.warn(`kernelgraph ${kind}: ${message}`);
  };
}

/** What the option `debug` asks for. */
export function reporterFor(debug: unknown): Reporter | undefined {
  if (debug === undefined || debug === false) return undefined;
  if (debug === true) return consoleReporter();
  return typeof debug === 'function'
    ? (debug as Reporter)
    : refuse('debug', 'true, false or a function', debug);
}

export function startDebugging(runtime: Runtime, reporter: Reporter): void {
  // The wasm holds the function for as long as the runtime lives, so that must not keep the runtime alive.
  // A node works without it.
  const weakRuntime = new WeakRef(runtime);
  wasm.start_debugging(runtime.handle, (report: Report) => {
    try {
      reporter(withNodes(weakRuntime.deref()!, report));
    } catch (error) {
      // The wasm would drop it, and Node.js has no `reportError`.
      queueMicrotask(() => {
        throw error;
      });
    }
  });
}
