import { flatten, races } from './commands.js';
import { anyMotif, keepResult } from './motifs.js';
import { isPart } from './parts.js';
import { withoutUnused } from './program.js';
import { Random } from './random.js';
import { Scene } from './scene.js';

/** Another literal, or the same part of a like buffer: that makes and breaks aliases. */
function replacement(scene, argument) {
  if (typeof argument === 'number') return scene.literal();
  if (!isPart(argument)) return argument;
  const { type, shape } = scene.buffers[argument.buffer];
  return { ...argument, ...scene.whole(type, shape) };
}

function addChanges(scene, commands) {
  const { random } = scene;
  const candidates = flatten(commands).filter(({ args }) => args);
  for (const command of candidates.filter(() => random.chance(2 / candidates.length))) {
    const name = random.pick(Object.keys(command.args));
    const changedArgs = { [name]: replacement(scene, command.args[name]) };
    if (!races({ ...command, args: { ...command.args, ...changedArgs } }, scene.buffers)) {
      command.changedArgs = changedArgs;
    }
  }
}

function makeActions(scene, updates) {
  const { random } = scene;
  const sets = () =>
    Object.keys(scene.params)
      .filter(() => random.chance(0.4))
      .map((param) => ({ kind: 'set', param, value: scene.literal() }));
  const runs = () => [...random.several(1, 2, () => [...sets(), { kind: 'submit' }]), { kind: 'read' }];
  const updated = (turn) => [{ kind: 'update', changed: turn === 0 }, ...runs()];
  return [...runs(), ...(updates ? random.several(1, 2, updated) : [])];
}

/** The program of a seed. No kernel in it has items that race. */
export function generate(seed) {
  const random = new Random(seed);
  const scene = new Scene(random);
  const commands = [...random.several(1, 4, () => anyMotif(scene)), ...keepResult(scene)];
  const updates = random.chance(0.3);
  if (updates) addChanges(scene, commands);
  const actions = makeActions(scene, updates);
  return withoutUnused({ buffers: scene.buffers, params: scene.params, commands, actions });
}
