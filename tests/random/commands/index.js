// A command is `{ kind, args?, body?, change?, id, ... }`. Every part and value that it uses stands in `args` (or is
// its `launch.range`), and every nested command in `body`, so walking, updating and shrinking need not know its kind.
// `change` has what differs after an update: some `args`, some of the `launch`, or a `count`.
//
// To add a kind, give it an entry in a table of this folder and a motif that makes it:
//   run(command, memory)     does it on the CPU
//   build(command, builder)  makes the real command
//   clashes(command, scene)  says whether its arguments overlap where they may not (if they ever can)

import { controlKinds } from './control.js';
import { LAUNCHES } from './launches.js';
import { LIBRARY } from './library.js';
import { PRIMITIVES } from './primitives.js';
import { TRANSFERS } from './transfers.js';

const KINDS = {
  ...LAUNCHES,
  ...TRANSFERS,
  ...PRIMITIVES,
  ...LIBRARY,
  ...controlKinds(runCommands, buildCommands),
};

export const KIND_NAMES = Object.keys(KINDS);

export function runCommands(commands, memory) {
  memory.spend(commands.length);
  for (const command of commands) if (!command.isOff) KINDS[command.kind].run(command, memory);
}

export function buildCommands(commands, builder) {
  return Promise.all(commands.map((command) => KINDS[command.kind].build(command, builder)));
}

export const clashes = (command, scene) => KINDS[command.kind].clashes?.(command, scene) ?? false;
