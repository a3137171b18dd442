// Arguments and sizes as people type them: `x`, `x[0:count]`, `accumulate(total)`, `shape(x)`, `2.5`, `64, 64`.

import { NAME, type Literal, type Term } from './schema.js';

function fromJson(value: unknown): Literal {
  if (Array.isArray(value)) return value.map(fromJson);
  if (typeof value === 'string') return { bigint: value };
  if (typeof value !== 'object' || value === null) return value as Literal;
  return {
    struct: Object.fromEntries(Object.entries(value).map(([name, member]) => [name, fromJson(member)])),
  };
}

/** Gives nothing for blank text. The schema judges whether the term suits its place. */
export function parseTerm(typed: string): Term | undefined {
  const text = typed.trim();
  if (!text) return undefined;
  if (NAME.test(text) && text !== 'true' && text !== 'false') return text;
  if (Number.isFinite(Number(text))) return Number(text);
  if (/^(-?\d+|0x[\da-f]+)n$/i.test(text)) return { bigint: text.slice(0, -1) };

  const [, wrapper, inner] = /^(accumulate|shape)\((.+)\)$/.exec(text) ?? [];
  if (wrapper) return { [wrapper === 'shape' ? 'shapeOf' : wrapper]: parseTerm(inner) } as Term;
  const [, buffer, start, end] = /^([^[\s]+)\[\s*(\d*)\s*:(.+)\]$/.exec(text) ?? [];
  if (buffer) return { buffer, start: Number(start), end: parseTerm(end) } as Term;
  try {
    const values = JSON.parse(`[${text.replaceAll('×', ',')}]`) as unknown[];
    return fromJson(values.length === 1 ? values[0] : values);
  } catch (cause) {
    throw new Error(`'${text}' is not a name, a number, a list, x[start:end] or accumulate(x).`, { cause });
  }
}

export function parseSize(text: string): Term | undefined {
  const term = parseTerm(text);
  return typeof term === 'number' ? [term] : term;
}

function showMember(value: Literal): string {
  return typeof value === 'object' && 'bigint' in value ? `"${value.bigint}"` : showTerm(value);
}

export function showTerm(term: Term | undefined): string {
  if (typeof term !== 'object') return String(term ?? '');
  if (Array.isArray(term)) return `[${term.map(showMember).join(', ')}]`;
  if ('bigint' in term) return `${term.bigint}n`;
  if ('buffer' in term) return `${term.buffer}[${term.start}:${term.end}]`;
  if ('accumulate' in term) return `accumulate(${showTerm(term.accumulate)})`;
  if ('shapeOf' in term) return `shape(${term.shapeOf})`;
  const members = Object.entries(term.struct).map(([name, member]) => `"${name}": ${showMember(member)}`);
  return `{${members.join(', ')}}`;
}

export const showSize = (size: Term | undefined): string =>
  Array.isArray(size) ? size.map(showTerm).join(', ') : showTerm(size);
