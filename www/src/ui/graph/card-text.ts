// What a node's card says below its title.

import { slotsOf } from '../../document/commands.js';
import type { DocNode } from '../../document/schema.js';
import { showTerm } from '../../document/term-text.js';

/** About what fits across a card. */
const LINE_CHARACTERS = 24;
const MAX_LINES = 3;

/** Each argument by name. One that is bound to its namesake, and a flag that is set, need only the name. */
export function phrasesOf({ type, label, kernel, operator, args = {} }: DocNode): string[] {
  const slots = slotsOf(type);
  const names = new Set([...slots.keys(), ...Object.keys(args)].filter((name) => Object.hasOwn(args, name)));
  const bindings = [...names].map((name) => {
    const isSetFlag = slots.get(name)?.form === 'flag' && args[name] === true;
    return isSetFlag || args[name] === name ? name : `${name}: ${showTerm(args[name])}`;
  });
  const command = [label && !kernel ? type : '', operator ?? ''].join(' ').trim();
  return command ? [command, ...bindings] : bindings;
}

/** The last line takes all that is left, and the card cuts it short. A node with bodies has room for only one. */
export function linesOf(node: DocNode): string[] {
  const most = node.bodies?.length ? 1 : MAX_LINES;
  const lines: string[] = [];
  for (const phrase of phrasesOf(node)) {
    const joined = `${lines.at(-1)}, ${phrase}`;
    const staysOnLine = lines.length === most || (lines.length > 0 && joined.length <= LINE_CHARACTERS);
    if (staysOnLine) lines[lines.length - 1] = joined;
    else lines.push(phrase);
  }
  return lines;
}
