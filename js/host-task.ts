import { Buffer } from './buffer.js';
import { checkNoSurplus, instance, list, options, refuse } from './check.js';
import { begin, idOf, operation, type Operation } from './command.js';
import { factsOf, type ArrayOf } from './element-type.js';
import { fromBytes, toBytes } from './host-array.js';
import { Tag } from './wasm/kernelgraph.js';

type Arrays<Buffers extends readonly Buffer[]> = {
  -readonly [Place in keyof Buffers]: ArrayOf<Buffers[Place]['type']>;
};

/** A warning knows a function with no name by the start of its source. */
const QUOTED_CHARACTERS = 60;

/**
 * Calls `task` on the CPU with one array for each of `reads` and then of `writes`, which hold their buffers' contents.
 * Later work waits for it, so it cannot wait for later work.
 */
export function hostTask<
  const Reads extends readonly Buffer[] = [],
  const Writes extends readonly Buffer[] = [],
>(
  task: (...arrays: [...Arrays<Reads>, ...Arrays<Writes>]) => unknown,
  buffers?: { reads?: Reads; writes?: Writes },
  ...surplus: []
): Operation {
  checkNoSurplus('hostTask(task, buffers?)', surplus, 'put reads and writes in one object');
  if (typeof task !== 'function') refuse('the task', 'a function', task);
  const { reads = [], writes = [] } = options(buffers, 'reads', 'writes');
  const written = begin(Tag.HostTask);
  const [read, changed] = Object.entries({ reads, writes }).map(([name, given]) => {
    const checked = Array.from(
      list(name, given),
      (buffer) => instance(`each of ${name}`, buffer, Buffer) as Buffer,
    );
    written.wire.push(checked.length);
    for (const buffer of checked) written.wire.push(buffer.handle);
    written.objects.push(checked);
    return checked.map((buffer) => factsOf(buffer.type));
  });
  written.wire.push(idOf(task));
  async function run(contents: Uint8Array[]): Promise<Uint8Array[]> {
    const arrays = [...read, ...changed].map((type, place) => fromBytes(type, contents[place]));
    await (task as (...arrays: unknown[]) => unknown)(...arrays);
    return changed.map((type, place) => toBytes(type, arrays[read.length + place]));
  }
  const name = (): string => task.name || String(task).replace(/\s+/g, ' ').slice(0, QUOTED_CHARACTERS);
  return operation({ ...written, attached: { run, name } });
}
