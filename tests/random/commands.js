// A command is `{ kind, args, body?, changedArgs?, ... }`. Every part and value that it uses stands
// in `args`, and every nested command in `body`, so walking, updating and shrinking need not know
// its kind. `changedArgs` replaces some of `args` in the graph that `update` adopts.
//
// To add a kind, give it an entry here and a motif that makes it:
//   run(command, memory)     does it on the CPU
//   build(command, builder)  makes the real command
//   races(command, buffers)  says whether it has no defined result (if it ever can)

import { controlKinds } from './control.js';
import { volume } from './elements.js';
import { KERNELS } from './kernels/index.js';
import { startReduction } from './operators.js';
import { isPart, isSamePart, mayOverlap } from './parts.js';

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

const kernel = {
  run({ name, args, launch, accumulates }, memory) {
    const { roles, item, groupSize } = KERNELS[name];
    const opened = mapValues(roles, ({ value, operator }, argument) => {
      if (value) return memory.value(args[argument]);
      const elements = memory.open(args[argument]);
      return operator ? startReduction(operator, elements, accumulates) : elements;
    });
    const {
      rangeOf,
      groups,
      range = [rangeOf ? opened[rangeOf].length : groups ? groups * groupSize : 1],
    } = launch ?? {};
    const [items, sizes] = [volume(range), { ...launch, range }];
    for (let index = 0; index < items; index++) item(opened, index, sizes);
    for (const argument of Object.values(opened)) argument.finish?.();
  },
  build({ name, args, launch, accumulates }, builder) {
    const bound = mapValues(KERNELS[name].roles, ({ operator }, argument) =>
      builder.argument(args[argument], operator && accumulates),
    );
    return builder.kernels[name](bound, launch?.rangeOf ? { range: bound[launch.rangeOf] } : launch);
  },
  // Values are read before the command starts, so they may overlap anything.
  races({ name, args }, buffers) {
    const uses = Object.entries(KERNELS[name].roles)
      .filter(([, role]) => !role.value)
      .map(([argument, role]) => ({ ...role, part: args[argument] }));
    const collide = (writer, other) =>
      mayOverlap(writer.part, other.part, buffers) &&
      !(writer.own && other.own && isSamePart(writer.part, other.part));
    return uses.some((use) => use.writes && uses.some((other) => other !== use && collide(use, other)));
  },
};

const fill = {
  run({ args, element }, memory) {
    const to = memory.open(args.to);
    for (let index = 0; index < to.length; index++) to.set(index, element);
  },
  build: ({ args, element }, builder) => builder.api.fill(builder.argument(args.to), element),
};

const copy = {
  run({ args }, memory) {
    const to = memory.open(args.to);
    const elements = memory.open(args.from).toArray();
    elements.forEach((element, index) => to.set(index, element));
  },
  build: ({ args }, builder) => builder.api.copy(builder.argument(args.from), builder.argument(args.to)),
};

const reduce = {
  run({ operator, args, accumulates }, memory) {
    const reduction = startReduction(operator, memory.open(args.to), accumulates);
    for (const element of memory.open(args.from).toArray()) reduction.combine(element);
    reduction.finish();
  },
  build: ({ operator, args, accumulates }, builder) =>
    builder.api.reduce(operator, builder.argument(args.from), builder.argument(args.to, accumulates)),
  races: ({ args }, buffers) => mayOverlap(args.from, args.to, buffers),
};

const empty = {
  run() {},
  build: (command, builder) => builder.api.empty(),
};

const subgraph = {
  run: ({ body }, memory) => runCommands(body, memory),
  async build({ body, form }, builder) {
    // A temp belongs to the outermost graph, which an array of commands is part of.
    const usesTemps = partsOf(body).some((part) => builder.program.buffers[part.buffer].temp);
    const commands = await buildCommands(body, builder);
    if (form === 'array' || usesTemps) return commands;
    const child = builder.gpu.graph();
    for (const command of commands) child.add(command);
    if (form === 'executable') return builder.finalize(child);
    return form === 'clone' ? child.clone() : child;
  },
};

function addReversed(x, y) {
  for (let index = 0; index < y.length; index++) y[index] += x[x.length - 1 - index];
}

const hostTask = {
  run({ args }, memory) {
    const to = memory.open(args.y);
    const y = to.toArray();
    addReversed(memory.open(args.x).toArray(), y);
    y.forEach((element, index) => to.set(index, element));
  },
  build: ({ args }, builder) =>
    builder.api.hostTask(addReversed, {
      reads: [builder.argument(args.x)],
      writes: [builder.argument(args.y)],
    }),
};

const KINDS = {
  kernel,
  fill,
  copy,
  reduce,
  empty,
  subgraph,
  hostTask,
  ...controlKinds(runCommands, buildCommands),
};

export const KIND_NAMES = Object.keys(KINDS);

export function runCommands(commands, memory) {
  for (const command of commands) if (!command.isOff) KINDS[command.kind].run(command, memory);
}

export function buildCommands(commands, builder) {
  return Promise.all(commands.map((command) => KINDS[command.kind].build(command, builder)));
}

export const races = (command, buffers) => KINDS[command.kind].races?.(command, buffers) ?? false;

/** The commands, and all that are nested in them. */
export const flatten = (commands) => commands.flatMap((command) => [command, ...flatten(command.body ?? [])]);

/** The commands that stand in an executable's `schedule`, in its order. */
export const scheduleOf = (commands) => flatten(commands).filter(({ kind }) => kind !== 'subgraph');

/** Every argument and count, before and after an update. */
export const argumentsOf = (commands) =>
  flatten(commands)
    .flatMap(({ args = {}, changedArgs = {} }) => [...Object.values(args), ...Object.values(changedArgs)])
    .flatMap((argument) => (argument.end ? [argument, argument.end] : argument));

export const partsOf = (commands) => argumentsOf(commands).filter(isPart);

/** The commands as the graph of an update has them. */
export const changed = (commands) =>
  commands.map((command) => ({
    ...command,
    args: { ...command.args, ...command.changedArgs },
    body: command.body && changed(command.body),
  }));
