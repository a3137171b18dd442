import { runKernel } from '../model/launch.js';
import { isSamePart, mayOverlap } from '../parts.js';

const SLOW_MILLISECONDS = 5;

function addReversed(x, y) {
  for (let index = 0; index < y.length; index++) y[index] += x[x.length - 1 - index];
}

/** Later calls must queue behind it. */
async function addReversedSlowly(x, y) {
  await new Promise((resolve) => setTimeout(resolve, SLOW_MILLISECONDS));
  addReversed(x, y);
}

/** The kinds of command that run a user's code. */
export const LAUNCHES = {
  kernel: {
    run: (command, memory) => runKernel(memory.kernels[command.name], command, memory),
    build: (command, builder) =>
      builder.compiled[command.name](builder.kernelArgs(command), builder.launch(command)),
    // Values are read before the command starts, so they may overlap anything.
    clashes({ name, args }, { kernels, buffers }) {
      const uses = kernels[name].parameters.filter(({ role, name }) => role !== 'value' && args[name]);
      const isOwn = ({ reach, isAtomic }) => reach === 'own' && !isAtomic;
      const collide = (a, b) =>
        mayOverlap(args[a.name], args[b.name], buffers) &&
        !(isOwn(a) && isOwn(b) && isSamePart(args[a.name], args[b.name]));
      return uses.some((use) => use.writes && uses.some((other) => other !== use && collide(use, other)));
    },
  },
  hostTask: {
    run({ args }, memory) {
      const y = memory.open(args.y).toArray();
      addReversed(memory.open(args.x).toArray(), y);
      memory.open(args.y).assign(y);
    },
    build(command, builder) {
      const { x, y } = builder.args(command);
      return builder.api.hostTask(command.isSlow ? addReversedSlowly : addReversed, {
        reads: [x],
        writes: [y],
      });
    },
  },
};
