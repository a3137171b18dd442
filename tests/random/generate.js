import { makeActions, withChanges } from './actions.js';
import { mapCommands } from './commands/tree.js';
import { withInnerParams } from './inner-params.js';
import { Indefinite } from './model/indefinite.js';
import { runOnCpu } from './model/run.js';
import { deckFor, MOTIFS } from './motifs/index.js';
import { copyOf } from './motifs/launch.js';
import { withoutUnused } from './program.js';
import { Random } from './random.js';
import { Scene } from './scene.js';

const chosenDeck = globalThis.testOptions?.motifs?.split(',');

/** Brings the last result out of any temp, so that a fault in it shows. */
function keepResult(scene) {
  const { part, shape } = scene.latest ?? {};
  if (!part || !scene.buffers[part.buffer].owner || !scene.isInReach(part)) return [];
  return [copyOf(part, scene.create(scene.typeOf(part), shape, false))];
}

function numbered(commands) {
  let count = 0;
  return mapCommands(commands, (command) => ({ ...command, id: count++ }));
}

function draw(random, paramsRandom, deck) {
  const scene = new Scene(random, { motifs: MOTIFS, deck });
  const made = random.several(1, 3, () => [...scene.motif(), ...keepResult(scene)]);
  const isUpdated = random.chance(0.4);
  const commands = numbered(isUpdated ? withChanges(scene, made) : made);
  const actions = makeActions(scene, commands, isUpdated);
  const { buffers, params, kernels, motifsUsed } = scene;
  const program = withInnerParams({ buffers, params, kernels, commands, actions }, paramsRandom);
  return { program: withoutUnused(program), motifs: [...motifsUsed] };
}

/**
 * The `program` of a seed, the `motifs` in it, and the reads that are `expected` of it. Now and then the model refuses
 * a draw, mostly as it would take too long; `refusals` has the reasons.
 */
export function generate(seed) {
  const random = new Random(seed);
  // With choices of their own, params inside values can be drawn in another way and leave each seed its graph.
  const paramsRandom = new Random(seed + 2 ** 30);
  const refusals = [];
  for (;;) {
    const drawn = draw(random, paramsRandom, chosenDeck ?? deckFor(seed));
    try {
      return { ...drawn, expected: runOnCpu(drawn.program), refusals };
    } catch (error) {
      if (!(error instanceof Indefinite))
        throw new Error(`The model fails on seed ${seed}.`, { cause: error });
      refusals.push(error.message);
    }
  }
}
