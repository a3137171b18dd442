import { flatten, races, scheduleOf } from './commands.js';
import { MODEL_WEIGHTS } from './model-motifs.js';
import { keepResult, WEIGHTS } from './motifs.js';
import { isPart } from './parts.js';
import { withoutUnused } from './program.js';
import { Random } from './random.js';
import { Scene } from './scene.js';

const MOTIFS = [...WEIGHTS, ...MODEL_WEIGHTS].flatMap(([motif, weight]) => Array(weight).fill(motif));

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

/** Turns a few nodes off or on. */
const toggles = ({ random }, nodes) =>
  random.several(0, Math.min(nodes.length, 2), () => ({
    kind: 'updateNode',
    place: random.between(0, nodes.length - 1),
    enabled: random.chance(0.25),
  }));

function makeActions(scene, nodes, updates) {
  const { random } = scene;
  const sets = () =>
    Object.keys(scene.params)
      .filter(() => random.chance(0.4))
      .map((param) => ({ kind: 'set', param, value: scene.valueFor(param) }));
  const runs = () => [...random.several(1, 2, () => [...sets(), { kind: 'submit' }]), { kind: 'read' }];
  // Not both ways in one program, as each graph has temps of its own.
  const changes = random.pick([
    (turn) => [{ kind: 'update', changed: turn === 0 }],
    () => nodes.flatMap((node, place) => (node.changedArgs ? { kind: 'updateNode', place } : [])),
  ]);
  const updated = (turn) => [...toggles(scene, nodes), ...changes(turn), ...runs()];
  return [...runs(), ...(updates ? random.several(1, 2, updated) : [])];
}

/** The program of a seed. No kernel in it has items that race. */
export function generate(seed) {
  const random = new Random(seed);
  const scene = new Scene(random, MOTIFS);
  const commands = [...random.several(1, 4, () => scene.anyMotif()), ...keepResult(scene)];
  const updates = random.chance(0.4);
  if (updates) addChanges(scene, commands);
  const actions = makeActions(scene, scheduleOf(commands), updates);
  return withoutUnused({ buffers: scene.buffers, params: scene.params, commands, actions });
}
