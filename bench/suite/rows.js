// The suite: programs as a user would first write them, each against its careful twin.
//
// A program has:
//   name, work(sizes)     its name, and a line that describes it
//   sizes                 `full` and `smoke`
//   inputs(sizes)         typed arrays by name
//   build(tools, sizes, inputs)
//                         gives `commands`, in lists that may nest, and the buffers of its `outputs` by name. The tools
//                         are kernel, buffer, temp, copy, fill, reduce and scan: the package's, or those of careful.js
//   onCpu(sizes, inputs)  the outputs of one run. It is used at smoke sizes; at full ones, the twin's outputs are
//   tolerance             how far an output may differ, as a share of its largest magnitude
//   target                the speed-up that it must reach, if more than a tie
import { copy, fill, reduce, scan } from 'kernelgraph';
import { withKernelgraph } from '../contenders/kernelgraph.js';
import { mapValuesAsync } from '../harness/data.js';
import { withUnseenShaders } from '../harness/probes.js';
import { fasterThan, ourFigure } from '../harness/targets.js';
import { APPLICATIONS } from './applications/index.js';
import { carefulTwin } from './careful.js';
import { FINALIZE_MS, GROUPS, TIE, toleranceOf, UNOPTIMIZED } from './goals.js';
import { PROGRAMS } from './programs/index.js';
import { SET_ASIDE } from './set-aside/index.js';
import { smallSizes } from './small-sizes.js';

/** For `withKernelgraph`. */
export const ours =
  (build, finalizeOptions) =>
  async ({ gpu, buffer, disposedLater, graphOf, replayOf }) => {
    const graph = gpu.graph();
    const kernel = (source) => gpu.kernel(source);
    const temp = (type, shape) => graph.temp(type, shape);
    const { commands, outputs } = await build({ kernel, buffer, temp, copy, fill, reduce, scan });
    graphOf(commands.flat(Infinity), graph);

    await gpu.finish();
    const start = performance.now();
    const exec = disposedLater(await withUnseenShaders(() => graph.finalize(finalizeOptions)));
    const finalizeMs = performance.now() - start;

    const contender = replayOf(exec, Object.values(outputs)[0]);
    return {
      ...contender,
      result: () => mapValuesAsync(outputs, (output) => output.read()),
      figures: () => ({ ...contender.figures(), 'finalize ms': finalizeMs }),
    };
  };

const unoptimized = (build) =>
  Object.assign(withKernelgraph(ours(build, { optimize: false })), { isComparedAcrossBuilds: false });

/** A row for each program, at `sizesOf(program)`. `rest(build, program, group)` gives its contenders and targets. */
export function rowsOfPrograms(sizesOf, rest) {
  function rowOf(program, group) {
    const sizes = sizesOf(program);
    // The contenders share the inputs, which are too large to keep after the row.
    let inputs;
    const build = (tools) => program.build(tools, sizes, (inputs ??= program.inputs(sizes)));
    return {
      name: program.name,
      work: program.work(sizes),
      group,
      expected: sizes === program.sizes.smoke ? () => program.onCpu(sizes, program.inputs(sizes)) : undefined,
      tolerance: toleranceOf(program),
      cleanUp: () => (inputs = undefined),
      ...rest(build, program, group),
    };
  }
  return [
    ...PROGRAMS.map((program) => rowOf(program, GROUPS.programs)),
    ...APPLICATIONS.map((program) => rowOf(program, GROUPS.applications)),
    ...SET_ASIDE.map((program) => rowOf(program, GROUPS.setAside)),
  ];
}

export const suiteRows = ({ smoke, small, device }) =>
  rowsOfPrograms(
    ({ sizes }) => (smoke ? sizes.smoke : small ? smallSizes(sizes) : sizes.full),
    (build, program, group) => ({
      contenders: {
        kernelgraph: withKernelgraph(ours(build)),
        careful: carefulTwin(build),
        ...(group === GROUPS.applications && { [UNOPTIMIZED]: unoptimized(build) }),
      },
      targets: [
        fasterThan('careful', device === 'phone' ? TIE : (program.target ?? TIE)),
        ourFigure('finalize in', ({ figures }) => figures['finalize ms'], {
          atMost: FINALIZE_MS,
          unit: ' ms',
        }),
      ],
    }),
  );
