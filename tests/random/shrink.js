import { withoutUnused } from './program.js';

/** The list without one stretch, longest stretches first. */
function* shorter(list) {
  for (let size = Math.ceil(list.length / 2); size > 0; size = Math.floor(size / 2)) {
    for (let start = 0; start < list.length; start += size) yield list.toSpliced(start, size);
  }
}

function* simplerCommands(commands) {
  yield* shorter(commands);
  for (const [index, command] of commands.entries()) {
    if (command.changedArgs) yield commands.with(index, { ...command, changedArgs: undefined });
    if (!command.body) continue;
    yield commands.toSpliced(index, 1, ...command.body);
    for (const body of simplerCommands(command.body)) {
      if (command.kind !== 'when' || body.length <= 2) yield commands.with(index, { ...command, body });
    }
  }
}

function* simplerPrograms(program) {
  for (const actions of shorter(program.actions)) yield { ...program, actions };
  for (const commands of simplerCommands(program.commands)) {
    yield withoutUnused({ ...program, commands });
  }
}

/** The smallest program found that still fails. Each try compiles, so their number is bounded. */
export async function shrink(program, fails, triesLeft = 200) {
  for (const candidate of simplerPrograms(program)) {
    if (triesLeft-- <= 0) break;
    if (await fails(candidate)) return shrink(candidate, fails, triesLeft);
  }
  return program;
}
