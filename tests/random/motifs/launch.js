// Launches of new random kernels. A "use" says what a kernel may do with one argument.

import { mapValues } from '../commands/tree.js';
import { isScalar } from '../elements.js';
import { makeKernel } from '../kernels/make.js';
import { isPart, lengthOf } from '../parts.js';

/** The reaches are those of ../kernels/indices.js. */
export const reads = (part, reach = 'own') => ({ argument: part, role: 'buffer', reach });

export const writes = (part, reach = 'own', traits = {}) => ({
  ...reads(part, reach),
  writes: true,
  ...traits,
});

/** Often the kernel never loads the part and stores only whole elements, so what was there may be dead. */
export const outputs = ({ random }, part, chance = 0.35) =>
  writes(part, 'own', { isReplaced: random.chance(chance) });

export const reduces = (part, operator, hasBins) => ({
  argument: part,
  role: 'reduction',
  writes: true,
  operator,
  hasBins,
});

export const takes = (value) => ({ argument: value, role: 'value' });

const STYLES = ['straight', 'straight', 'bounded', 'bounded', 'looping', 'any'];
const UNIFORM_TYPES = ['i32', 'i32', 'vec3f', 'Header'];

function parameterFor(scene, name, { argument, ...use }, isShader) {
  const type = scene.typeOfArgument(argument);
  const isPlain = use.role === 'buffer' && !use.isAtomic;
  const spelling = isShader
    ? { wrapper: `Holder_${name}` }
    : isScalar(type) && { generic: name.toUpperCase() };
  return { name, type, ...use, ...(isPlain && scene.random.chance(0.15) && spelling) };
}

/** Sets each override that has no default, and some that have one. */
function constantsFor({ random }, { globals }) {
  const given = globals.filter(
    ({ keyword, args }) => keyword === 'override' && (!args[0] || random.chance(0.4)),
  );
  return given.length > 0
    ? Object.fromEntries(given.map(({ name }) => [name, random.between(0, 4)]))
    : undefined;
}

/** For a kernel that takes its size as a value. An update of its range leaves that as it was. */
function sizeFor({ parameters }, extents) {
  const size = parameters.find(({ name, role }) => name === 'n' && role === 'value');
  return size && { n: { type: size.type, value: extents.length > 1 ? extents : extents[0], isFixed: true } };
}

/**
 * With no `range` it has one item. The range may be a part, and the other options are those of `makeKernel`.
 * Every kernel takes a value, `a`.
 */
export function launchOf(
  scene,
  given,
  { range, groupSize, style = scene.random.pick(STYLES), make = makeKernel, ...traits } = {},
) {
  const { random, kernels } = scene;
  const a = given.a ?? takes(scene.value(traits.isShader ? random.pick(UNIFORM_TYPES) : undefined));
  const uses = { ...given, a };
  const parameters = Object.entries(uses).map(([name, use]) =>
    parameterFor(scene, name, use, traits.isShader),
  );
  const extents = isPart(range) ? [lengthOf(range, scene.buffers)] : (range ?? []);
  const name = `k${Object.keys(kernels).length}`;
  kernels[name] = make(random, { parameters, range: extents, groupSize, style, ...traits });
  const sizes = traits.isShader ? { groups: Math.ceil(range[0] / groupSize[0]) } : { range, groupSize };
  const launch = { ...sizes, constants: constantsFor(scene, kernels[name]) };
  const args = { ...mapValues(uses, ({ argument }) => argument), ...sizeFor(kernels[name], extents) };
  return { kind: 'kernel', name, args, launch };
}

/** A kernel whose items meet others only at their own elements, with the given parts and random ones for the rest. */
export function link(scene, { x, y, a, ...options } = {}) {
  const { random } = scene;
  return scene.apart(() => {
    const uses = {
      x: reads(x ?? scene.input()),
      ...(random.chance(0.15) && { z: reads(scene.field()) }),
      ...(random.chance(0.2) && { t: reads(scene.table(), 'any') }),
      y: outputs(scene, y ? scene.wrote(y) : scene.output()),
      ...(a && { a: takes(a) }),
    };
    return launchOf(scene, uses, { range: scene.anyRange(), ...options });
  });
}

/** A kernel that reads one part with this reach, and writes the items' own elements. */
export const gathering = (scene, part, reach, options) =>
  scene.apart(() =>
    launchOf(
      scene,
      { x: reads(part, reach), y: outputs(scene, scene.output()) },
      { range: scene.anyRange(), ...options },
    ),
  );

/** A one-item kernel that leaves a number below `below` in `c`. */
export const setBelow = (scene, c, below) =>
  launchOf(scene, { c: writes(c, 'own', { below }) }, { style: 'straight' });

/** Gives a field small numbers, of which some are zero. */
export const flagging = (scene, flags) =>
  launchOf(scene, { y: writes(flags, 'own', { below: 3 }) }, { range: [scene.length], style: 'straight' });

export const copyOf = (from, to) => ({ kind: 'copy', args: { from, to } });

export const fillOf = (scene, buffer, value = scene.value(scene.typeOf(buffer))) => ({
  kind: 'fill',
  args: { buffer, value },
});

/** The same command with a new literal for its value. */
export function revalued(scene, command) {
  const { a } = command.args ?? {};
  return a?.type ? { ...command, args: { ...command.args, a: scene.literal(a.type) } } : command;
}

export const perhapsAccumulating = (scene, part) =>
  scene.random.chance(0.3) ? { ...part, accumulates: true } : part;
