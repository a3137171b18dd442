// Moves a program into an app. It does the same, so the model needs to know none of this:
//   a buffer with `appOffset` lies so many bytes into a `GPUBuffer` of the app's that ends where it ends
//   a buffer with `isParam` reaches kernels through a param
//   a buffer with `isTexture` is a texture, which only copies use
//   a copy has `by`: 'kernel' for one that stores or loads texels, or 'encode' for the app's own
//   a repeat with `isParam` is counted by a param
//   a shader with `isCounted` has its groups in a buffer

import { flatten } from './commands/tree.js';
import { volume } from './elements.js';
import { bytesOf } from './model/contents.js';
import { isPart, shapeOf, typeOf } from './parts.js';
import { Random } from './random.js';
import { FORMATS } from './textures.js';

const FLAGGED = ['when', 'choose', 'loop'];

export const APP_GOALS = [
  'app: buffer',
  'app: param of a buffer',
  'app: texture by kernel',
  'app: texture by copy',
  'app: encode',
  'app: repeat by param',
  'app: counted groups',
];

/** What a later command wrote most likely matters, so it is the one to send round by a texture. */
function writtenPart({ kind, args }) {
  return kind === 'kernel' ? Object.values(args).findLast(isPart) : (args?.to ?? args?.buffer);
}

class Mover {
  reached = new Set();

  constructor(program, random) {
    this.program = program;
    this.random = random;
    this.buffers = Object.fromEntries(
      Object.entries(program.buffers).map(([name, buffer]) => [name, this.#buffer(buffer)]),
    );
    this.nextId = flatten(program.commands).length;
    // Only kernels can stand under a flag, and an action may put the whole executable under one.
    this.isAllFlagged = program.actions.some(({ body = [] }) =>
      flatten(body).some(({ kind }) => FLAGGED.includes(kind)),
    );
  }

  #reach(goal, value) {
    this.reached.add(`app: ${goal}`);
    return value;
  }

  #buffer(buffer) {
    if (buffer.owner || buffer.isHosted) return buffer;
    const isWords = bytesOf(buffer) % 4 === 0;
    return {
      ...buffer,
      ...(isWords &&
        this.random.chance(0.6) &&
        this.#reach('buffer', { appOffset: this.random.pick([0, 0, 16, 272]) })),
      ...(this.random.chance(0.3) && this.#reach('param of a buffer', { isParam: true })),
    };
  }

  #copy(from, to, by) {
    return { kind: 'copy', args: { from, to }, by, id: this.nextId++ };
  }

  /** Commands that take the part out and bring it back, with something else in its place meanwhile. */
  #roundTrip(written, isFlagged) {
    const { random, buffers } = this;
    const part = { ...written, accumulates: undefined };
    const type = typeOf(part, buffers);
    const shape = shapeOf(part, buffers);
    if (!FORMATS[type] || part.end || volume(shape) === 0 || shape[0] > 2048) return [];
    const away = { buffer: `away${this.nextId}` };
    const spoil = { kind: 'fill', args: { buffer: part, value: { type, value: 1 } }, id: this.nextId++ };
    const { owner, isHosted } = buffers[part.buffer];
    if (!isFlagged && !owner && !isHosted && !part.region && random.chance(0.4)) {
      buffers[away.buffer] = { type, shape, seed: 1 };
      return this.#reach('encode', [
        this.#copy(part, away, 'encode'),
        spoil,
        this.#copy(away, part, 'encode'),
      ]);
    }
    buffers[away.buffer] = { type, shape, seed: 1, isTexture: true };
    const way = () =>
      isFlagged || random.chance(0.6)
        ? this.#reach('texture by kernel', 'kernel')
        : this.#reach('texture by copy');
    return [this.#copy(part, away, way()), spoil, this.#copy(away, part, way())];
  }

  #command(command, isFlagged) {
    const { kind, body, launch, change } = command;
    const moved = { ...command };
    if (body) {
      const isInnerFlagged = isFlagged || FLAGGED.includes(kind);
      // Each command in the body of these is a branch of its own.
      const hasBranches = kind === 'when' || kind === 'choose';
      moved.body = hasBranches
        ? body.map((branch) => this.#command(branch, true))
        : this.commands(body, isInnerFlagged);
    }
    if (kind === 'repeat' && !change && this.random.chance(0.6))
      moved.isParam = this.#reach('repeat by param', true);
    if (launch?.groups) moved.isCounted = this.#reach('counted groups', true);
    return moved;
  }

  commands(commands, isFlagged = this.isAllFlagged) {
    return commands.flatMap((command) => {
      const written = writtenPart(command);
      const after = isPart(written) && this.random.chance(0.4) ? this.#roundTrip(written, isFlagged) : [];
      return [this.#command(command, isFlagged), ...after];
    });
  }
}

/** Gives the new `program`, and the goals that it has `reached`. */
export function inApp(program, seed) {
  const mover = new Mover(program, new Random(~seed));
  const commands = mover.commands(program.commands);
  return { program: { ...program, buffers: mover.buffers, commands }, reached: [...mover.reached] };
}
