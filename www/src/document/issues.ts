// The schema's complaints, in words that name the field and say what it takes.

import type * as z from 'zod';
import { grouped } from './limits.js';

const KINDS: Partial<Record<string, string>> = {
  number: 'a number',
  int: 'a whole number',
  string: 'text',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

const UNITS: Partial<Record<string, string>> = { string: 'characters', array: 'entries' };

/** For the issues that have no message of their own in the schema. */
export function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return `it must be ${KINDS[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `it must be one of ${issue.values.join(', ')}`;
    case 'too_big': {
      const most = grouped(Number(issue.maximum));
      const unit = UNITS[issue.origin];
      return unit ? `it may have up to ${most} ${unit}` : `it must be at most ${most}`;
    }
    case 'too_small':
      if (issue.origin in UNITS) return 'it must not be empty';
      return `it must be ${issue.inclusive ? 'at least' : 'more than'} ${grouped(Number(issue.minimum))}`;
    default:
      return undefined;
  }
}

/** The lists of a document, and what each entry is called. */
const ENTRIES = new Map<PropertyKey, string>([
  ['kernels', 'kernel'],
  ['buffers', 'buffer'],
  ['textures', 'texture'],
  ['samplers', 'sampler'],
  ['params', 'param'],
  ['views', 'view'],
  ['setup', 'node'],
  ['graph', 'node'],
]);
/** Fields that only group others, which the forms show by their own names. */
const GROUPS: readonly PropertyKey[] = ['args', 'local', 'constants', 'control'];

/** Such as "the value of the param 'a'". The document may be damaged anywhere. */
function subjectAt(doc: object, path: readonly PropertyKey[]): string {
  const kind = ENTRIES.get(path[0]);
  if (!kind || path.length === 1) return `the ${kind ? 'list of ' : ''}${String(path.at(0) ?? 'document')}`;
  let depth = 2;
  while (path[depth] === 'bodies' && path.length > depth + 2) depth += 3;
  const entry = path.slice(0, depth).reduce((holder, key) => Reflect.get(holder, key) as object, doc);
  const [field, member] = path.slice(depth);
  const { name, id, label, buffer } = (entry ?? {}) as Record<string, unknown>;
  const title = label || id || name || buffer;
  const isNamed = typeof title === 'string' && !['name', 'id', 'label'].includes(String(field));
  const owner = isNamed ? `the ${kind} '${title}'` : `a ${kind}`;
  if (field === undefined) return owner;
  return GROUPS.includes(field) && member
    ? `'${String(member)}' of ${owner}`
    : `the ${String(field)} of ${owner}`;
}

export const describeIssue = (doc: object, { path, message }: z.core.$ZodIssue): string =>
  `${subjectAt(doc, path)} is not valid: ${message}`;
