import { declare, named } from './syntax.js';

/** What all the functions of one kernel share while it is made. */
export class Draft {
  globals = [];
  helpers = [];
  features = new Set();
  #counts = {};

  /** `item` says how the kernel finds its place: see indices.js. */
  constructor(random, { item, isShader }) {
    Object.assign(this, { random, item, isShader });
  }

  /** Every kernel counts from zero, so that their names clash. */
  newName(prefix) {
    this.#counts[prefix] ??= 0;
    return `${prefix}${this.#counts[prefix]++}`;
  }

  declareGlobal(keyword, type, initial, traits) {
    const node = named(this.newName(keyword.startsWith('var') ? 'g' : 'C'), type);
    this.globals.push(declare(keyword, node, initial, traits));
    return node;
  }
}

/** What is in reach at one place in a function, and what may stand there. */
export class Scope {
  /** Each is `{ node, isMutable?, isCounter?, isOffset?, isGlobal? }`. None is a constant expression. */
  variables = [];
  /** The ways to memory: see ports.js. */
  ports = [];
  /** The makers of the statements that may stand here. */
  makers = {};
  /** The integer variable that gathers what inner blocks work out, so that all of it shows in the result. */
  total = undefined;
  /** Makes a `return`, where one may stand. */
  leave = undefined;
  /** Whether the item's index and range are in reach. */
  seesItem = false;
  /** The blocks and calls around this place, and the most times that an item gets here. */
  depth = 0;
  passes = 1;

  constructor(draft) {
    this.draft = draft;
    this.random = draft.random;
  }

  inner(changes) {
    const inherited = { ...this, variables: [...this.variables], depth: this.depth + 1 };
    return Object.assign(new Scope(this.draft), inherited, changes);
  }

  /** Adds a variable, and gives its node and its declaration. */
  declare(keyword, type, initial, { name = this.draft.newName('v'), ...traits } = {}) {
    const node = named(name, type);
    this.variables = this.variables.filter((variable) => variable.node.name !== name);
    this.variables.push({ node, isMutable: keyword === 'var' && !traits.isCounter, ...traits });
    return [node, declare(keyword, node, initial, { isTyped: this.random.chance(0.2) })];
  }

  /** Tries the makers of a table in random order. One that cannot be used here gives nothing. */
  choose(makers, ...args) {
    for (const name of this.random.shuffled(Object.keys(makers))) {
      const made = makers[name](this, ...args);
      if (made === undefined) continue;
      this.draft.features.add(name);
      return made;
    }
  }
}
