// Arguments and sizes as people type them: `x`, `x[0:count]`, `x.view(u32)`, `accumulate(total)`, `shape(x)`, `2.5`, `64, 64`.

import { NAME, type DocType, type Literal, type Part, type Term } from './schema.js';

/** Whether an argument that is typed so is a name, and not a value. */
export const readsAsName = (text: string): boolean => NAME.test(text) && text !== 'true' && text !== 'false';

function fromJson(value: unknown): Literal {
  if (Array.isArray(value)) return value.map(fromJson);
  if (typeof value === 'string') return { bigint: value };
  if (typeof value !== 'object' || value === null) return value as Literal;
  return {
    struct: Object.fromEntries(Object.entries(value).map(([name, member]) => [name, fromJson(member)])),
  };
}

/** A struct is written `kernel.Struct`. */
export function parseType(text: string): DocType {
  const [kernel, struct] = text.trim().split('.');
  return struct ? { kernel, struct } : kernel;
}

export const showType = (type: DocType): string =>
  typeof type === 'string' ? type : `${type.kernel}.${type.struct}`;

/** Splits at the commas outside brackets. */
function itemsOf(text: string): string[] {
  const items = [''];
  let depth = 0;
  for (const character of text) {
    if ('([{<'.includes(character)) depth++;
    if (')]}>'.includes(character)) depth--;
    if (character === ',' && depth === 0) items.push('');
    else items[items.length - 1] += character;
  }
  return items;
}

function parseValue(text: string): Literal | undefined {
  if (Number.isFinite(Number(text))) return Number(text);
  if (/^(-?\d+|0x[\da-f]+)n$/i.test(text)) return { bigint: text.slice(0, -1) };
  try {
    const values = JSON.parse(`[${text.replaceAll('×', ',')}]`) as unknown[];
    return fromJson(values.length === 1 ? values[0] : values);
  } catch {
    return undefined;
  }
}

/** What stands between the brackets of `x[4:count]` or `x[0:2, 1:3]`. */
function parseSpans(text: string): object | undefined {
  const spans = text.split(',').map((span) => /^\s*(\d*)\s*:([^:]+)$/.exec(span));
  if (!spans.every((span) => span !== null)) return undefined;
  const origin = spans.map(([, start]) => Number(start));
  const ends = spans.map(([, , end]) => parseTerm(end));
  if (spans.length === 1) return { start: origin[0], end: ends[0] };
  if (!ends.every((end, axis) => typeof end === 'number' && end >= origin[axis]))
    throw new Error('Each side of a region is start:end, in numbers, and does not end before it starts.');
  return { origin, size: ends.map((end, axis) => Number(end) - origin[axis]) };
}

/** Reads the last step of `x.view(u32)[0:4]` or `image.level(1)`, and then the steps before it. */
function parsePart(text: string): object | undefined {
  const [, sliced, inBrackets] = /^(.+)\[([^[\]]+)\]$/.exec(text) ?? [];
  const spans = sliced && parseSpans(inBrackets);
  if (spans) return { buffer: parseTerm(sliced), ...spans };

  const [, whole, method, given] = /^(.+)\.(view|level|layer)\(([^()]+)\)$/.exec(text) ?? [];
  if (!method) return undefined;
  const base = parseTerm(whole);
  if (method !== 'view')
    return {
      ...(typeof base === 'string' ? { texture: base } : (Object(base) as object)),
      [method]: parseTerm(given),
    };
  const [type, ...extents] = itemsOf(given);
  return {
    buffer: base,
    type: parseType(type),
    ...(extents.length > 0 && { shape: parseSize(extents.join()) }),
  };
}

/** Gives nothing for blank text. The schema judges whether the term suits its place. */
export function parseTerm(typed: string): Term | undefined {
  const text = typed.trim();
  if (!text) return undefined;
  if (readsAsName(text)) return text;
  const value = parseValue(text);
  if (value !== undefined) return value;

  const items = itemsOf(text);
  if (items.length > 1) return { list: items.map(parseTerm) } as Term;
  const [, listed] = /^\[(.+)\]$/.exec(text) ?? [];
  if (listed) return { list: itemsOf(listed).map(parseTerm) } as Term;
  const [, wrapper, inner] = /^(accumulate|shape)\((.+)\)$/.exec(text) ?? [];
  if (wrapper) return { [wrapper === 'shape' ? 'shapeOf' : wrapper]: parseTerm(inner) } as Term;
  const part = parsePart(text);
  if (part) return part as Term;
  throw new Error(`'${text}' is not a name, a number, a list, x[start:end], x.view(type) or accumulate(x).`);
}

export function parseSize(text: string): Term | undefined {
  const term = parseTerm(text);
  return typeof term === 'number' ? [term] : term;
}

function showMember(value: Literal): string {
  return typeof value === 'object' && 'bigint' in value ? `"${value.bigint}"` : showTerm(value);
}

function showStep(part: Exclude<Part, string>): string {
  if ('start' in part) return `[${part.start}:${part.end}]`;
  if ('type' in part) return `.view(${[showType(part.type), ...(part.shape ?? [])].join(', ')})`;
  return `[${part.origin.map((start, axis) => `${start}:${start + part.size[axis]}`).join(', ')}]`;
}

export function showTerm(term: Term | undefined): string {
  if (typeof term !== 'object') return String(term ?? '');
  if (Array.isArray(term)) return `[${term.map(showMember).join(', ')}]`;
  if ('bigint' in term) return `${term.bigint}n`;
  if ('buffer' in term) return showTerm(term.buffer) + showStep(term);
  if ('list' in term) return `[${term.list.map(showTerm).join(', ')}]`;
  if ('texture' in term) {
    const steps = (['level', 'layer'] as const).filter((step) => term[step] !== undefined);
    return term.texture + steps.map((step) => `.${step}(${term[step]})`).join('');
  }
  if ('accumulate' in term) return `accumulate(${showTerm(term.accumulate)})`;
  if ('shapeOf' in term) return `shape(${term.shapeOf})`;
  const members = Object.entries(term.struct).map(([name, member]) => `"${name}": ${showMember(member)}`);
  return `{${members.join(', ')}}`;
}

export const showSize = (size: Term | undefined): string =>
  Array.isArray(size) ? size.map(showTerm).join(', ') : showTerm(size);
