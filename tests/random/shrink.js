import { mapCommands, mapValues } from './commands/tree.js';
import { widened } from './elements.js';
import { literal, nodesOf } from './kernels/syntax.js';
import { withoutUnused } from './program.js';

const MOST_TRIES = 600;

/** The list without one stretch, longest stretches first. */
function* shorter(list) {
  for (let size = Math.ceil(list.length / 2); size > 0; size = Math.floor(size / 2)) {
    for (let start = 0; start < list.length; start += size) yield list.toSpliced(start, size);
  }
}

/** The list with one item replaced by each that `simpler` gives for it. */
function* withSimplerItem(list, simpler) {
  for (const [place, item] of list.entries())
    for (const other of simpler(item)) yield list.with(place, other);
}

function* withSimplerField(object, field, simpler) {
  if (object[field]) for (const other of simpler(object[field])) yield { ...object, [field]: other };
}

function* simplerCommand(command) {
  if (command.change) yield { ...command, change: undefined };
  if (command.count > 2) yield { ...command, count: 2 };
  if (command.isUsedTwice) yield { ...command, isUsedTwice: false };
  for (const simpler of withSimplerField(command, 'body', simplerCommands)) {
    if (command.kind !== 'when' || simpler.body.length <= 2) yield simpler;
  }
}

function* simplerCommands(commands) {
  yield* shorter(commands);
  for (const [place, { body }] of commands.entries()) if (body) yield commands.toSpliced(place, 1, ...body);
  yield* withSimplerItem(commands, simplerCommand);
}

/** The nearest nodes within an expression that have its type. */
const sameTyped = ({ args = [] }, type) =>
  args.flatMap((node) =>
    widened(node.type) === widened(type) && node.kind !== 'literal' ? node : sameTyped(node, type),
  );

function* simplerExpression(node) {
  if (node.type && node.kind !== 'literal') {
    yield* sameTyped(node, node.type);
    if (['i32', 'u32', 'f32'].includes(node.type)) yield literal(node.type, 1);
  }
  yield* withSimplerField(node, 'args', (args) => withSimplerItem(args, simplerExpression));
}

function* simplerStatement(node) {
  yield* withSimplerField(node, 'blocks', (blocks) => withSimplerItem(blocks, simplerStatements));
  yield* withSimplerField(node, 'args', (args) => withSimplerItem(args, simplerExpression));
}

function* simplerStatements(statements) {
  yield* shorter(statements);
  for (const [place, { blocks = [] }] of statements.entries()) {
    for (const inner of blocks.filter(({ length }) => length > 0))
      yield statements.toSpliced(place, 1, ...inner);
  }
  yield* withSimplerItem(statements, simplerStatement);
}

function* simplerKernel(kernel) {
  if (kernel.directive) yield { ...kernel, directive: undefined };
  yield* withSimplerField(kernel, 'body', simplerStatements);
  yield* withSimplerField(kernel, 'helpers', (helpers) =>
    withSimplerItem(helpers, (helper) => withSimplerField(helper, 'body', simplerStatements)),
  );
}

/** The kernel without the helpers, globals and arguments that it does not name. */
function tidied(kernel) {
  const names = new Set(
    nodesOf(kernel).flatMap(({ kind, name }) => (['name', 'invoke'].includes(kind) ? name : [])),
  );
  const isNeeded = ({ name, role }) => names.has(name) || ['index', 'reduction'].includes(role);
  const [helpers, globals, parameters] = [kernel.helpers, kernel.globals, kernel.parameters].map((list) =>
    list.filter(isNeeded),
  );
  const tidy = { ...kernel, helpers, globals, parameters };
  return helpers.length < kernel.helpers.length ? tidied(tidy) : tidy;
}

function withKernel(program, name, kernel) {
  const declared = [...kernel.parameters, ...kernel.globals].map((each) => each.name);
  const known = (given) =>
    given && Object.fromEntries(Object.entries(given).filter(([key]) => declared.includes(key)));
  const fitted = (command) => {
    if (command.kind !== 'kernel' || command.name !== name) return command;
    const { args, launch, change } = command;
    const constants = known(launch.constants);
    return {
      ...command,
      args: known(args),
      launch: { ...launch, constants },
      change: change && { ...change, args: known(change.args) },
    };
  };
  return {
    ...program,
    kernels: mapValues(program.kernels, (old, key) => (key === name ? kernel : old)),
    commands: mapCommands(program.commands, fitted),
    actions: program.actions.map((action) =>
      action.body ? { ...action, body: mapCommands(action.body, fitted) } : action,
    ),
  };
}

/** Coarse changes come first, as they make every later try cheaper. */
const STAGES = [
  (program) => withSimplerField(program, 'actions', shorter),
  (program) => withSimplerField(program, 'commands', simplerCommands),
  (program) =>
    withSimplerField(program, 'actions', (actions) =>
      withSimplerItem(actions, (action) => withSimplerField(action, 'body', simplerCommands)),
    ),
  function* (program) {
    for (const [name, kernel] of Object.entries(program.kernels)) {
      for (const simpler of simplerKernel(kernel)) yield withKernel(program, name, tidied(simpler));
    }
  },
];

/**
 * The smallest program found that still fails. `fails` gives nothing for a program with no right result, which costs no
 * try. Each other try compiles, so their number is bounded.
 */
export async function shrink(original, fails) {
  let program = original;
  let tries = 0;

  /** After a success it goes on from the same place, as the changes before that have just been tried. */
  async function runStage(stage, start = 0) {
    let place = -1;
    for (const simpler of stage(program)) {
      if (++place < start) continue;
      if (tries >= MOST_TRIES) return;
      const candidate = withoutUnused(simpler);
      const outcome = await fails(candidate);
      if (outcome !== undefined) tries += 1;
      if (outcome) {
        program = candidate;
        return runStage(stage, place);
      }
    }
  }

  for (let before; before !== program;) {
    before = program;
    for (const stage of STAGES) await runStage(stage);
  }
  return program;
}
