import { Reduction } from '../model/reduction.js';
import { mayOverlap } from '../parts.js';
import { texelMovers } from '../textures.js';

/** Builds the command by the function of its name, which takes the arguments with these names in order. */
export const calling =
  (...names) =>
  (command, builder) => {
    const given = { ...command, ...builder.args(command) };
    return builder.api[command.kind](...names.map((name) => given[name]));
  };

const COPIES = {
  async kernel(command, builder) {
    const { from, to } = builder.args(command);
    const isStore = to instanceof GPUTexture;
    const texture = builder.program.buffers[command.args[isStore ? 'to' : 'from'].buffer];
    const { store, load } = await texelMovers(builder.gpu, texture);
    const options = { range: texture.shape };
    return isStore ? store({ x: from, t: to }, options) : load({ x: to, t: from }, options);
  },
  encode(command, builder) {
    const { from, to } = builder.args(command);
    const record = (encoder) =>
      encoder.copyBufferToBuffer(from.gpuBuffer, from.byteOffset, to.gpuBuffer, to.byteOffset, 4 * to.length);
    return builder.api.encode(record, { reads: [from], writes: [to] });
  },
};

export const TRANSFERS = {
  empty: { run() {}, build: calling() },
  fill: {
    run({ args }, memory) {
      const to = memory.open(args.buffer);
      to.assign(Array(to.length).fill(memory.value(args.value)));
    },
    build: calling('buffer', 'value'),
  },
  memset: {
    run({ args }, memory) {
      const to = memory.open(args.buffer);
      for (let index = 0; index < to.length; index++) {
        const { address } = to.part(index);
        to.storage.bytes.fill(memory.value(args.byte), address, address + to.stride);
      }
    },
    build: calling('buffer', 'byte'),
  },
  copy: {
    run: ({ args }, memory) => memory.open(args.to).assign(memory.open(args.from).toArray()),
    build: (command, builder) => (COPIES[command.by] ?? calling('from', 'to'))(command, builder),
  },
  reduce: {
    run({ operator, args }, memory) {
      const reduction = new Reduction(operator, memory.open(args.to), args.to.accumulates);
      for (const element of memory.open(args.from).toArray()) reduction.combine(element);
      reduction.finish();
    },
    build: calling('operator', 'from', 'to'),
    clashes: ({ args }, { buffers }) => mayOverlap(args.from, args.to, buffers),
  },
};
