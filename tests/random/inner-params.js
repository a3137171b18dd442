// Puts params inside a program's literals. There `{ param }` stands for a member, a component or an element.

import { mapCommands, mapValues } from './commands/tree.js';
import { layoutOf, randomValue } from './elements.js';

const CHANCE_OF_PARAMS = 0.6;
const CHANCE_OF_SET = 0.6;

class Placer {
  placed = new Set();

  constructor(params, random) {
    this.params = { ...params };
    this.random = random;
  }

  /** It is named as the scene's are, so one param may be a whole value here and a part there. */
  #param(type, value) {
    const param = `${type} ${this.random.between(0, 1)}`;
    this.params[param] ??= { type, value };
    this.placed.add(param);
    return { param };
  }

  /** At least one part is a param, or holds one. */
  #withParams(type, value) {
    const { random } = this;
    const { parts } = layoutOf(type);
    const chosen = random.pick(parts);
    return parts.map((part, place) => {
      if (part !== chosen && random.chance(0.7)) return value[place];
      const goesDeeper = Array.isArray(value[place]) && random.chance(0.6);
      return goesDeeper ? this.#withParams(part.type, value[place]) : this.#param(part.type, value[place]);
    });
  }

  #argument(argument) {
    const { type, value, isFixed } = argument;
    const takesParams = Array.isArray(value) && !isFixed && this.random.chance(CHANCE_OF_PARAMS);
    return takesParams ? { type, value: this.#withParams(type, value) } : argument;
  }

  /** A `change` is drawn by itself, so an update may add params, move them or drop them. */
  #command(command) {
    const { args, change } = command;
    return {
      ...command,
      ...(args && { args: mapValues(args, (argument) => this.#argument(argument)) }),
      ...(change && { change: this.#command(change) }),
    };
  }

  commands(commands) {
    return mapCommands(commands, (command) => this.#command(command));
  }

  sets() {
    const { random, params } = this;
    return [...this.placed]
      .filter(() => random.chance(CHANCE_OF_SET))
      .map((param) => ({ kind: 'set', param, value: randomValue(random, params[param].type) }));
  }
}

/** Gives the program with such params, which it sets before each submit but the first. */
export function withInnerParams(program, random) {
  const placer = new Placer(program.params, random);
  const commands = placer.commands(program.commands);
  const actions = program.actions.flatMap((action, place) => {
    if (action.kind !== 'submit') return [action];
    const sets = place > 0 ? placer.sets() : [];
    return [...sets, { ...action, body: placer.commands(action.body) }];
  });
  return { ...program, params: placer.params, commands, actions };
}
