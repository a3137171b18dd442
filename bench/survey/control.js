// Control flow, subgraphs and temps. The steps gather, so that none of their cost can hide behind fusion.
import { choose, fill, loop, repeat, when } from 'kernelgraph';
import { times } from '../harness/data.js';
import { LENGTHS } from './feature.js';
import { job } from './job.js';
import { constant } from './memory.js';

const STEP_LENGTHS = [1009, 100_003, 1_000_003];
const PASSES = 25;

export const STEP = 'y[i] = x[(7 * i + 1) % n] + a;';

/**
 * A job of passes, each a step there and a step back. `ours(pass, flag, gpu)` gets a function that makes a pass.
 * `hand(pass, dispatch)` gets one that takes the condition under which the pass runs, if there is one.
 */
const passes = (name, work, flag, ours, hand) =>
  job(name, work, STEP_LENGTHS, () => ({
    reads: { x: 'f32', flag: 'u32' },
    writes: { y: 'f32' },
    shapes: { flag: 1 },
    seeds: { flag: constant(flag) },
    values: { a: 0.5 },
    body: STEP,
    ours: ({ x, y, flag }, { launch, gpu }) => ours(() => [launch(), launch({ x: y, y: x })], flag, gpu),
    hand({ x, y }, { dispatch }) {
      function pass(condition) {
        const body = condition ? `if (flag[0] ${condition}) { ${STEP} }` : STEP;
        return [dispatch({ body }), dispatch({ body }, { x: y, y: x })];
      }
      return hand(pass, dispatch);
    },
    repeats: 1,
  }));

const again = (pass) => Array(PASSES).fill(pass);

export const CONTROL_FEATURES = [
  passes(
    'steps',
    `${PASSES} passes written out`,
    0,
    (pass) => times(PASSES, pass).flat(),
    (pass) => again(pass()),
  ),
  passes(
    'subgraphs',
    `${PASSES} passes, each a list inside a list`,
    0,
    (pass) => times(PASSES, () => [pass()]),
    (pass) => again(pass()),
  ),
  passes(
    'subgraphs-recorded',
    `one recorded pass, used ${PASSES} times`,
    0,
    (pass, _, gpu) => again(gpu.record(() => pass().forEach((step) => gpu.submit(step)))),
    (pass) => again(pass()),
  ),
  passes(
    'repeat',
    `${PASSES} passes`,
    0,
    (pass) => repeat(PASSES, pass()),
    (pass) => again(pass()),
  ),
  passes(
    'when',
    `${PASSES} passes, each under a flag, with a skipped other branch`,
    1,
    (pass, flag) => times(PASSES, () => when(flag, pass(), pass())),
    (pass) => again([pass('!= 0'), pass('== 0')]),
  ),
  passes(
    'choose',
    `one of three bodies of ${PASSES} passes`,
    1,
    (pass, flag) =>
      choose(
        flag,
        times(3, () => repeat(PASSES, pass())),
      ),
    (pass) => times(3, (body) => again(pass(`== ${body}`))),
  ),
  passes(
    'loop',
    `${PASSES} passes, each of which sets the flag`,
    1,
    (pass, flag) => loop({ while: flag, max: PASSES }, [...pass(), fill(flag, 1)]),
    (pass, dispatch) =>
      again([
        pass('!= 0'),
        dispatch({ reads: {}, writes: { flag: 'u32' }, range: [1], body: 'flag[0] = min(flag[0], 1);' }),
      ]),
  ),
  job('temps', 'three steps through two temps; eagerly and by hand, through buffers', LENGTHS, () => ({
    reads: { x: 'f32' },
    writes: { y: 'f32', first: 'f32', second: 'f32' },
    temps: ['first', 'second'],
    body: 'y[i] = x[n - 1 - i] + 1;',
    ours: ({ first, second }, { launch }) =>
      [{ y: first }, { x: first, y: second }, { x: second }].map((args) => launch(args)),
    hand: ({ first, second }, { dispatch }) =>
      [{ y: first }, { x: first, y: second }, { x: second }].map((args) => dispatch({}, args)),
  })),
];
