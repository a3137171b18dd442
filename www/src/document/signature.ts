// What a source asks of its caller. This only fills in the inspector's form; the runtime judges the call.

import type { DocKernel } from './schema.js';

interface Signature {
  /** Each name, with its type as written. */
  readonly args: ReadonlyMap<string, string>;
  readonly locals: readonly string[];
  readonly constants: readonly string[];
  readonly structs: readonly string[];
  readonly hasIndex: boolean;
}

const namesAfter = (keyword: string, code: string): string[] =>
  Array.from(code.matchAll(new RegExp(`\\b${keyword}\\s+(\\p{XIDC}+)`, 'gu')), ([, name]) => name);

/** Splits at the commas outside brackets, up to the parenthesis that closes the list. */
function parameterTexts(rest: string): string[] {
  const texts = [''];
  let depth = 0;
  for (const character of rest) {
    if ('(<'.includes(character)) depth++;
    if (')>'.includes(character) && --depth < 0) break;
    if (character === ',' && depth === 0) texts.push('');
    else texts[texts.length - 1] += character;
  }
  return texts;
}

function declarations({ type, entry }: DocKernel, code: string): string[] {
  if (type === 'shader') {
    return Array.from(code.matchAll(/var\s*<\s*(?:storage|uniform)[^>]{0,40}>([^;]+)/g), ([, text]) => text);
  }
  const heads = [...code.matchAll(/@kernel\s+fn\s+(\p{XIDC}+)[^(]{0,200}\(/gu)];
  const head = heads.find(([, name]) => name === entry) ?? heads.at(0);
  return head ? parameterTexts(code.slice(head.index + head[0].length)) : [];
}

export function signatureOf(kernel: DocKernel | undefined): Signature {
  const code = kernel?.source.replace(/\/\/.*|\/\*[^]*?(\*\/|$)/g, ' ') ?? '';
  const [args, locals]: [Map<string, string>, string[]] = [new Map<string, string>(), []];
  const texts = kernel ? declarations(kernel, code) : [];
  for (const text of texts) {
    const [before, type] = text.split(':').map((half) => half.trim());
    const name = before.split(/[\s)]/).at(-1);
    if (!name || !type) continue;
    if (before.startsWith('@local')) locals.push(name);
    else if (!before.startsWith('@') || before.startsWith('@reduce')) args.set(name, type);
  }
  return {
    args,
    locals,
    constants: namesAfter('override', code),
    structs: namesAfter('struct', code),
    hasIndex: texts.some((text) => text.includes('@index')),
  };
}
