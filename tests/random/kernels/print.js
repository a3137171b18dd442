// A kernel's tree as WGSL.

import { layoutOf, STRUCTS } from '../elements.js';
import { JOINS } from '../operators.js';
import { AXES, COMPARISONS, nodesOf } from './syntax.js';

const SUMS = ['+', '-'];
const PRODUCTS = ['*', '/', '%'];
const LOGICAL = ['&&', '||'];

/** WGSL orders only some of its operators. Parentheses stand just where it does not, to test the parser. */
function bindsTighter(inner, outer, isLeft) {
  if (LOGICAL.includes(outer)) return [...COMPARISONS, ...SUMS, ...PRODUCTS].includes(inner);
  if (COMPARISONS.includes(outer)) return [...SUMS, ...PRODUCTS].includes(inner);
  if (SUMS.includes(outer)) return PRODUCTS.includes(inner) || (isLeft && SUMS.includes(inner));
  return isLeft && PRODUCTS.includes(outer) && PRODUCTS.includes(inner);
}

const enclosedIf = (condition, node) => (condition ? `(${expression(node)})` : expression(node));

const base = (node) => enclosedIf(['binary', 'unary', 'dereference', 'literal'].includes(node.kind), node);

// `a < b, c > d` would read as a template.
const list = (args) =>
  args.map((node, place) => enclosedIf(node.operator === '<' && place < args.length - 1, node)).join(', ');

const abstract = ({ type, value }) => (type === 'f32' && Number.isInteger(value) ? `${value}.0` : `${value}`);

const CALLS = {
  bitcast: ({ type, args }) => `bitcast<${type}>(${list(args)})`,
  lostUnit: ({ args }) => `abs(${list(args)} + 1.0 - ${list(args)} - 1.0)`,
};

const EXPRESSIONS = {
  literal({ type, value }) {
    if (type === 'bool') return `${value}`;
    return value === -(2 ** 31) ? `i32(${value})` : `${value}${type[0]}`;
  },
  name: ({ name, wrapper }) => (wrapper ? `${name}.values` : name),
  unary: ({ operator, args }) => operator + base(args[0]),
  binary({ operator, args: [left, right], isAbstract }) {
    const operand = (node, isLeft) =>
      enclosedIf(node.kind === 'binary' && !bindsTighter(node.operator, operator, isLeft), node);
    const isBare = isAbstract && right.kind === 'literal';
    return `${operand(left, true)} ${operator} ${isBare ? abstract(right) : operand(right, false)}`;
  },
  call: (node) => CALLS[node.name]?.(node) ?? `${node.name}(${list(node.args)})`,
  invoke: ({ name, args }) => `${name}(${list(args)})`,
  construct: ({ type, args }) => `${type}(${list(args)})`,
  index: ({ args }) => `${base(args[0])}[${expression(args[1])}]`,
  member: ({ name, args }) => `${base(args[0])}.${name}`,
  swizzle: ({ places, args }) => `${base(args[0])}.${places.map((place) => AXES[place]).join('')}`,
  address: ({ args, isImplicit }) => (isImplicit ? expression(args[0]) : `&${base(args[0])}`),
  dereference: ({ args }) => `*${base(args[0])}`,
};

const expression = (node) => EXPRESSIONS[node.kind](node);

const indented = (lines) => `{${lines.map((line) => `\n${line}`.replaceAll('\n', '\n  ')).join('')}\n}`;

const block = (statements) => indented(statements.map(statement));

const clause = (statements) => statements.map(statement).join('').slice(0, -1);

const elementType = ({ type, isAtomic }) => (isAtomic ? type.replace(/[iu]32/, 'atomic<$&>') : type);

const STATEMENTS = {
  declare(node) {
    const [initial] = node.args;
    const type = !initial || node.isTyped ? `: ${elementType(node)}` : '';
    const text =
      initial && (node.isAbstract && initial.kind === 'literal' ? abstract(initial) : expression(initial));
    return `${node.keyword} ${node.name}${type}${initial ? ` = ${text}` : ''};`;
  },
  assign: ({ operator, args }) => `${expression(args[0])} ${operator} ${expression(args[1])};`,
  step: ({ operator, args }) => `${base(args[0])}${operator};`,
  perform: ({ args: [node] }) => `${node.type ? '_ = ' : ''}${expression(node)};`,
  block: ({ blocks }) => block(blocks[0]),
  if({ args, blocks: [taken, otherwise] }) {
    const continues = otherwise.length === 1 && otherwise[0].kind === 'if';
    const rest =
      otherwise.length === 0 ? '' : ` else ${continues ? statement(otherwise[0]) : block(otherwise)}`;
    return `if (${expression(args[0])}) ${block(taken)}${rest}`;
  },
  switch({ args, cases, blocks }) {
    const label = (selectors) => (`${selectors}` === 'default' ? 'default' : `case ${selectors.join(', ')}`);
    return `switch (${expression(args[0])}) ${indented(cases.map((each, k) => `${label(each)}: ${block(blocks[k])}`))}`;
  },
  for: ({ args, blocks: [start, next, body] }) =>
    `for (${clause(start)}; ${expression(args[0])}; ${clause(next)}) ${block(body)}`,
  while: ({ args, blocks }) => `while (${expression(args[0])}) ${block(blocks[0])}`,
  loop({ args, blocks: [body, continuing] }) {
    const end = indented([...continuing.map(statement), `break if ${expression(args[0])};`]);
    return `loop ${indented([...body.map(statement), `continuing ${end}`])}`;
  },
  break: () => 'break;',
  continue: () => 'continue;',
  return: ({ args }) => `${['return', ...args.map(expression)].join(' ')};`,
  barrier: () => 'workgroupBarrier();',
  comment: ({ text }) => text,
};

// A comment brings its own line break, so the next statement follows it directly.
const statement = (node) => STATEMENTS[node.kind](node) + (node.kind === 'comment' ? '\0' : '');

function helper({ name, parameters, type, body }) {
  const aliases = parameters
    .filter(({ alias }) => alias)
    .map(({ alias, type }) => `alias ${alias} = ${type};\n`);
  const signature = parameters.map((each) => `${each.name}: ${each.alias ?? each.type}`).join(', ');
  return `${aliases.join('')}fn ${name}(${signature})${type ? ` -> ${type}` : ''} ${block(body)}`;
}

const PARAMETERS = {
  index: ({ name, type }) => `@index ${name}: ${type}`,
  range: ({ name, type }) => `@range ${name}: ${type}`,
  groupSize: ({ name, type }) => `@group_size ${name}: ${type}`,
  builtin: ({ name, type, builtin }) => `@builtin(${builtin}) ${name}: ${type}`,
  value: ({ name, type }) => `${name}: ${type}`,
  buffer: (parameter) => `${parameter.name}: array<${parameter.generic ?? elementType(parameter)}>`,
  local: (parameter) => `@local ${parameter.name}: array<${elementType(parameter)}>`,
  reduction({ name, type, operator, hasBins }) {
    const identity = JOINS[operator]?.identity === undefined ? '' : `, ${JOINS[operator].identity}`;
    return `@reduce(${operator}${identity}) ${name}: ${hasBins ? `array<${type}>` : type}`;
  },
};

const signature = (parameters) => parameters.map((each) => PARAMETERS[each.role](each)).join(', ');

function kernelEntry({ parameters, body }) {
  const generics = parameters.flatMap(({ generic }) => generic ?? []);
  const joins = [...new Set(parameters.map(({ operator }) => operator))].filter((name) => JOINS[name]);
  const join = (name, { type, wgsl }) => `fn ${name}(a: ${type}, b: ${type}) -> ${type} { return ${wgsl}; }`;
  return [
    ...joins.map((name) => join(name, JOINS[name])),
    `@kernel fn main${generics.length > 0 ? `<${generics}>` : ''}(${signature(parameters)}) ${block(body)}`,
  ];
}

function binding(parameter, place) {
  const { role, name, writes, wrapper } = parameter;
  const space = role === 'value' ? 'uniform' : `storage, ${writes ? 'read_write' : 'read'}`;
  const type = role === 'buffer' ? `array<${elementType(parameter)}>` : parameter.type;
  const variable = `@group(${place % 2}) @binding(${place}) var<${space}> ${name}: ${wrapper ?? type};`;
  return wrapper ? `struct ${wrapper} { values: ${type} }\n${variable}` : variable;
}

function shaderEntry({ parameters, body, workgroupSize }) {
  const builtins = parameters.filter(({ builtin }) => builtin);
  const bound = parameters.filter(({ builtin }) => !builtin);
  return [
    ...bound.map(binding),
    `@compute @workgroup_size(${workgroupSize}) fn main(${signature(builtins)}) ${block(body)}`,
  ];
}

function structsIn(type) {
  const { element, parts } = layoutOf(type);
  const inner = element ? [element] : parts.map((part) => part.type);
  return [...(STRUCTS[type] ? [type] : []), ...inner.flatMap(structsIn)];
}

export function printStructs(types) {
  const members = (name) => Object.entries(STRUCTS[name]).map(([member, type]) => `${member}: ${type}`);
  return [...new Set(types.flatMap(structsIn))].map(
    (name) => `struct ${name} { ${members(name).join(', ')} }`,
  );
}

export function print(kernel) {
  const { directive, parameters, globals, helpers, workgroupSize } = kernel;
  const typed = [
    ...parameters,
    ...helpers,
    ...helpers.flatMap((each) => each.parameters),
    ...nodesOf(kernel),
  ];
  const lines = [
    ...(directive ? [directive] : []),
    ...printStructs(typed.flatMap(({ type }) => type ?? [])),
    ...globals.map(statement),
    ...helpers.map(helper),
    ...(workgroupSize ? shaderEntry(kernel) : kernelEntry(kernel)),
  ];
  return lines.join('\n').replace(/\0\s*/g, '');
}
