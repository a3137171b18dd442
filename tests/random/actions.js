// What a program does with its executable, and between its runs.

import { clashes } from './commands/index.js';
import { changed, flatten, mapCommands, scheduleOf } from './commands/tree.js';
import { branching, looping, repeating } from './motifs/control.js';
import { revalued } from './motifs/launch.js';
import { isPart } from './parts.js';
import { takesChange } from './program.js';

const EXECUTABLE = { kind: 'executable' };

/** Another literal, or the same part of a like buffer: that makes and breaks aliases. */
function replacement(scene, argument) {
  if (!isPart(argument)) return argument.param || argument.isFixed ? argument : scene.literal(argument.type);
  const { type, shape } = scene.buffers[argument.buffer];
  return { ...argument, ...scene.whole(type, shape) };
}

/** The range shrinks at the update, or grows to what it was. */
function withOtherRange(scene, command) {
  const { range, groupSize = range.map(() => 1) } = command.launch;
  const groups = scene.shortened(range.map((extent, axis) => extent / groupSize[axis]));
  const [before, after] = scene.random.shuffled([
    range,
    groups.map((count, axis) => count * groupSize[axis]),
  ]);
  return { ...command, launch: { ...command.launch, range: before }, change: { launch: { range: after } } };
}

function withChange(scene, command) {
  const { random } = scene;
  if (command.kind === 'repeat' && command.count > 0)
    return { ...command, change: { count: random.between(0, 3) } };
  if (Array.isArray(command.launch?.range) && random.chance(0.4)) return withOtherRange(scene, command);
  if (!command.args) return command;
  const name = random.pick(Object.keys(command.args));
  const candidate = { ...command, change: { args: { [name]: replacement(scene, command.args[name]) } } };
  return clashes(changed(candidate), scene) ? command : candidate;
}

/** Gives a few of the commands a `change`. */
export function withChanges(scene, commands) {
  const share = Math.min(3 / flatten(commands).length, 0.7);
  return mapCommands(commands, (command) =>
    scene.random.chance(command.kind === 'repeat' ? 0.5 : share) ? withChange(scene, command) : command,
  );
}

/** Commands to submit with no graph around them, and so with no temps. */
const eagerly = (scene, make) => scene.with({ graphs: [] }, make);

/** What a program submits again and again: the executable, alone or inside an eager command. */
function submission(scene, commands) {
  const { random } = scene;
  const hasHostTask = flatten(commands).some(({ kind }) => kind === 'hostTask');
  const controls = hasHostTask ? [repeating] : [repeating, repeating, branching, looping];
  const inControl = () => random.pick(controls)(scene, () => [EXECUTABLE]);
  const besideOthers = () => random.shuffled([[EXECUTABLE], scene.motif()]).flat();
  return random.chance(0.65)
    ? [EXECUTABLE]
    : eagerly(scene, random.pick([inControl, inControl, besideOthers]));
}

/** The host changes all its own arrays, and sometimes another buffer. */
function hostChanges(scene) {
  const { random, buffers } = scene;
  const seed = random.between(0, 9999);
  const real = Object.keys(buffers).filter((name) => !buffers[name].owner);
  const hosted = real.filter((name) => buffers[name].isHosted);
  const edits = hosted.map((buffer) => ({
    kind: 'edit',
    buffer,
    seed,
    after: random.pick(['read', 'done']),
  }));
  if (real.length === 0 || random.chance(0.7)) return edits;
  const parts = [
    { buffer: random.pick(real) },
    ...(real.includes(scene.latest?.part.buffer) ? [scene.latest.part] : []),
  ];
  const part = random.pick(parts);
  const isMapped = !hosted.includes(part.buffer) && random.chance(0.4);
  return [...edits, isMapped ? { kind: 'edit', buffer: part.buffer, seed } : { kind: 'write', part, seed }];
}

const sets = (scene) =>
  Object.keys(scene.params)
    .filter(() => scene.random.chance(0.5))
    .map((param) => ({ kind: 'set', param, value: scene.valueFor(param) }));

function updates({ random }, nodes, turn) {
  const toggles = random.several(0, Math.min(nodes.length, 2), () => ({
    kind: 'updateNode',
    id: random.pick(nodes).id,
    enabled: random.chance(0.25),
  }));
  const eachNode = nodes.filter(takesChange).map(({ id }) => ({ kind: 'updateNode', id }));
  return [...toggles, ...(random.chance(0.5) ? [{ kind: 'update', isChanged: turn === 0 }] : eachNode)];
}

export function makeActions(scene, commands, isUpdated) {
  const { random } = scene;
  const body = submission(scene, commands);
  // New literals keep an eager command the same one to the runtime's cache.
  const submit = () => ({ kind: 'submit', body: mapCommands(body, (command) => revalued(scene, command)) });
  const again = (between) => [...between, ...sets(scene), ...hostChanges(scene), submit()];
  const read = { kind: 'read' };
  const first = [submit(), ...(random.chance(0.5) ? [read] : [])];
  const changes = (turn) => (isUpdated ? updates(scene, scheduleOf(commands), turn) : []);
  const later = random.several(1, isUpdated ? 2 : 1, (turn) => [...again(changes(turn)), read]);
  // Control flow may have skipped the executable every time.
  const last = body.includes(EXECUTABLE) ? [] : [{ kind: 'submit', body: [EXECUTABLE] }, read];
  return [...first, ...later, ...last];
}
