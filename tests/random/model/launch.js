// Runs a kernel's tree over a range.

import { layoutOf, volume, zeroOf } from '../elements.js';
import { isPart } from '../parts.js';
import { value, Variable } from './expressions.js';
import { demand } from './indefinite.js';
import { Reduction } from './reduction.js';
import { block, Names, together } from './statements.js';
import { ANY_ORDER, Elements, Place, Storage } from './storage.js';

const REFERENCE_ROLES = ['buffer', 'local', 'reduction', 'variable'];

function compileHelper({ parameters, type, body }, globals) {
  const names = new Names(globals, { count: 0 });
  for (const { name, isBuffer } of parameters) names.declare(name, { isReference: isBuffer });
  const run = block(body, names);
  return (locals, { globals, item, running }) => {
    const frame = newFrame(locals, globals, item, running);
    run(frame);
    demand(!type || frame.result !== undefined, 'a helper gives no result');
    return frame.result;
  };
}

const newFrame = (locals, globals, item, running) => ({
  locals,
  globals,
  item,
  running,
  result: undefined,
  hasReturned: false,
});

const compiled = new WeakMap();

/** A frame's `globals` are the kernel's parameters, and then its globals. */
export function compile(kernel) {
  if (compiled.has(kernel)) return compiled.get(kernel);
  const names = new Names(undefined, { count: 0 });
  for (const { name, role } of kernel.parameters)
    names.declare(name, { isReference: REFERENCE_ROLES.includes(role) });
  const initializers = kernel.globals.map(({ keyword, name, type, args }) => {
    const initial = args[0] ? value(args[0], names) : () => zeroOf(type);
    names.declare(name, { isReference: keyword.startsWith('var') });
    return initial;
  });
  for (const helper of kernel.helpers) names.declare(helper.name, { run: compileHelper(helper, names) });
  const run = together(kernel.body, new Names(names, { count: 0 }));
  return compiled.set(kernel, { initializers, run }).get(kernel);
}

const inSpace = (sizes) => [sizes[0], sizes[1] ?? 1, sizes[2] ?? 1];

const coordinatesOf = (number, [width, height]) => [
  number % width,
  Math.floor(number / width) % height,
  Math.floor(number / (width * height)),
];

function fitted(vector, type) {
  const { width } = layoutOf(type);
  return width === 1 ? vector[0] : vector.slice(0, width);
}

/** The parameters that tell an item where it is, by role or built-in. */
const POSITIONS = {
  index: ({ at }) => at,
  range: ({ range }) => range,
  groupSize: ({ size }) => size,
  global_invocation_id: ({ at }) => at,
  local_invocation_id: ({ inGroup }) => inGroup,
  local_invocation_index: ({ lane }) => [lane],
  workgroup_id: ({ group }) => group,
  num_workgroups: ({ groups }) => groups,
};

function rangeOf({ workgroupSize }, { range = [1], groups }, memory) {
  if (workgroupSize) return [groups * workgroupSize];
  return isPart(range) ? [memory.open(range).length] : range;
}

const ARGUMENTS = {
  value: (parameter, argument, memory) => memory.value(argument),
  buffer: (parameter, part, memory) => memory.open(part),
  reduction: ({ operator }, part, memory) => new Reduction(operator, memory.open(part), part.accumulates),
  variable({ type }, part, memory) {
    const { storage, address } = memory.open(part).part(0);
    return new Place(storage, type, address);
  },
};

/** What all items share. */
function launchGlobals(kernel, { args, launch }, memory) {
  const globals = kernel.parameters.map((each) => ARGUMENTS[each.role]?.(each, args[each.name], memory));
  compile(kernel).initializers.forEach((initial, place) => {
    globals.push(launch.constants?.[kernel.globals[place].name] ?? initial({ globals }));
  });
  return globals;
}

/** Fresh workgroup memory for one group, put into `globals`. Gives its storages. */
function workgroupMemory(declarations, globals) {
  return declarations.flatMap(({ role, keyword, type, length }, place) => {
    if (role !== 'local' && keyword !== 'var<workgroup>') return [];
    const storage = new Storage((length ?? 1) * layoutOf(type).stride);
    globals[place] = role ? new Elements(storage, type, [length]) : new Place(storage, type, 0);
    return storage;
  });
}

/** A closure for each of the `globals` that is an item's own, with its place. */
function ownGlobals(declarations, shared) {
  return declarations.flatMap(({ role, builtin, keyword, type }, place) => {
    if (keyword === 'var<private>') return { place, make: () => new Variable(shared[place]) };
    const position = POSITIONS[builtin ?? role];
    return position ? { place, make: (item) => fitted(position(item), type) } : [];
  });
}

export function runKernel(kernel, command, memory) {
  const { run } = compile(kernel);
  const declarations = [...kernel.parameters, ...kernel.globals];
  const shared = launchGlobals(kernel, command, memory);
  const own = ownGlobals(declarations, shared);
  const range = inSpace(rangeOf(kernel, command.launch, memory));
  const size = inSpace(command.launch.groupSize ?? [kernel.workgroupSize ?? 1]);
  const groups = range.map((extent, axis) => extent / size[axis]);
  const isGrouped = Boolean(command.launch.groupSize ?? kernel.workgroupSize);

  let local = [];
  const running = { item: 0, steps: 0, meet: () => local.forEach((storage) => storage.watch(running)) };
  const written = kernel.parameters
    .filter(({ writes }) => writes)
    .map(({ name }) => command.args[name].buffer);
  for (const name of written) memory.storages[name].watch(running);

  for (let number = 0; number < volume(groups); number++) {
    if (isGrouped) local = workgroupMemory(declarations, shared);
    running.meet();
    const group = coordinatesOf(number, groups);
    const frames = [];
    for (let lane = 0; lane < volume(size); lane++) {
      const inGroup = coordinatesOf(lane, size);
      const at = isGrouped ? inGroup.map((offset, axis) => group[axis] * size[axis] + offset) : group;
      const item = {
        number: number * volume(size) + lane + 1,
        passes: 0,
        at,
        range,
        size,
        inGroup,
        lane,
        group,
        groups,
      };
      const globals = shared.slice();
      for (const { place, make } of own) globals[place] = make(item);
      frames.push(newFrame([], globals, item, running));
    }
    run(frames);
    memory.spend(running.steps);
    running.steps = 0;
  }

  running.item = ANY_ORDER;
  for (const argument of shared) argument?.finish?.();
  for (const name of written) memory.storages[name].watch(undefined);
}
