import { isPart } from '../parts.js';

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** The commands, and all that are nested in them. */
export const flatten = (commands) => commands.flatMap((command) => [command, ...flatten(command.body ?? [])]);

/** Changes each command, the nested ones first. */
export const mapCommands = (commands, change) =>
  commands.map((command) =>
    change(command.body ? { ...command, body: mapCommands(command.body, change) } : command),
  );

/** The commands that stand in an executable's `schedule`, in its order. */
export const scheduleOf = (commands) =>
  commands.flatMap((command) => {
    const inner = scheduleOf(command.body ?? []);
    if (command.kind !== 'subgraph') return [command, ...inner];
    return command.isUsedTwice ? [...inner, ...inner] : inner;
  });

/** The command as an update leaves it. */
export function changed({ change = {}, ...command }) {
  const merged = (field) => command[field] && { [field]: { ...command[field], ...change[field] } };
  return { ...command, ...change, ...merged('args'), ...merged('launch') };
}

/** Each `{ param }` that stands for a part of a literal. */
export const paramsInside = ({ value = [] }) => [value].flat(Infinity).filter(({ param }) => param);

/** One command's arguments, with its range, the counts of its slices and the params inside its literals. */
export function ownArgumentsOf({ args = {}, launch }) {
  const given = [...Object.values(args), ...(isPart(launch?.range) ? [launch.range] : [])];
  return given.flatMap((argument) => [argument, argument.end ?? [], paramsInside(argument)].flat());
}

/** Those of all the commands, before and after an update. */
export const argumentsOf = (commands) =>
  flatten(commands)
    .flatMap((command) => [command, changed(command)])
    .flatMap(ownArgumentsOf);
