import type { Buffer } from './buffer.js';
import { putArgument, type ResourceParam } from './call.js';
import { checkNoSurplus, list, options, refuse } from './check.js';
import { begin, idOf, operation, type Operation } from './command.js';
import type { AnyTexture } from './texture.js';
import { Tag } from './wasm/kernelgraph.js';

type Used = Buffer | AnyTexture | ResourceParam<Buffer | AnyTexture>;

/** What the app's commands use. These give the node its edges, and say where a failure leads. */
export interface EncodeOptions {
  reads?: readonly Used[];
  writes?: readonly Used[];
}

/** The wasm and `putArgument` word the other mistakes. This one ends a vast list of holes at its first. */
function checkedResource(name: string, given: unknown): unknown {
  return given ?? refuse(`each of ${name}`, 'a buffer or a texture', given);
}

/** Calls `record` at each run, in order and with no wait, to encode the app's own passes and copies. */
export function encode(
  record: (encoder: GPUCommandEncoder) => void,
  resources?: EncodeOptions,
  ...surplus: []
): Operation {
  checkNoSurplus('encode(record, resources?)', surplus, 'put reads and writes in one object');
  if (typeof record !== 'function') refuse('what encodes', 'a function', record);
  const { reads = [], writes = [] } = options(resources, 'reads', 'writes');
  const written = begin(Tag.Encode);
  for (const [name, given] of Object.entries({ reads, writes })) {
    const used = Array.from(list(name, given), (resource) => checkedResource(name, resource));
    written.wire.push(used.length);
    for (const resource of used) putArgument(written, name, resource);
  }
  written.wire.push(idOf(record));
  const givesPromise = (encoder: GPUCommandEncoder): boolean =>
    (record(encoder) as unknown) instanceof Promise;
  return operation({ ...written, attached: { encode: givesPromise } });
}
