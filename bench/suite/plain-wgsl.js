// Turns one launch of a kernel into plain WGSL, as one would by hand. Buffers become bindings, indexed with no
// checks. Sizes become constants, as a loop can run twelve times as fast with a `const` for a bound. The kernel
// becomes a function, and the rest of its body stays as it is.
//
// It is no parser, so the suite's kernels keep to three rules: a buffer with several axes is indexed by vectors, a
// helper calls a buffer what its kernel calls it, and no index lies outside its buffer.
import { mapValues } from '../harness/data.js';

const SIGNATURE = /@kernel fn \w+\((?<parameters>[^)]*)\)/;
const PARAMETER = /(?:@(?<attribute>\w+) )?(?<name>\w+): (?:array<(?<element>[\w<>]+)>|(?<type>\w+))/g;
const BUFFER_PARAMETER = /\b\w+: array<[\w<>]+>,?/g;
const LET_OF_SIZE = /\blet(?= \w+ = (?:[iu]32\()?(?:shape|arrayLength)\(&\w+\)(?:\.\w+)?\)?;)/g;
const BRACKET = /(?<![.\w])(\w+)\[|\[|\]/g;
const ASSIGNMENT = /^(\.\w+)? [-+*/]?= /;

/** Each has a `name`, and then an `attribute` and a `type`, the `element` of a buffer, or the `type` of a value. */
export const parametersOf = (source) =>
  Array.from(source.match(SIGNATURE).groups.parameters.matchAll(PARAMETER), ({ groups }) => ({ ...groups }));

export const threeAxes = ([width, height = 1, depth = 1]) => [width, height, depth];

function indexFunction(name, shape) {
  const [width, height] = shape;
  const row = shape.length === 2 ? 'p.y' : `(p.z * ${height} + p.y)`;
  return `fn ${name}_index(p: vec${shape.length}i) -> i32 { return ${row} * ${width} + p.x; }`;
}

/** Makes every index into `buffers` a linear one. Gives the `code`, and the names of those that it stores to. */
function linearized(source, buffers) {
  const stored = new Set();
  const openNames = [];
  const axesOf = (name) => buffers[name]?.shape.length ?? 1;
  const code = source.replace(BRACKET, (bracket, name, offset) => {
    if (bracket !== ']') {
      openNames.push(name);
      return axesOf(name) > 1 ? `${name}[${name}_index(vec${axesOf(name)}i(` : bracket;
    }
    const closed = openNames.pop();
    if (ASSIGNMENT.test(source.slice(offset + 1))) stored.add(closed);
    return axesOf(closed) > 1 ? '))]' : bracket;
  });
  return { code, stored };
}

function withGlobalBuffers(source, buffers) {
  const argument = new RegExp(String.raw`(?<=[(,]\s*)(${Object.keys(buffers).join('|')})(,|(?=\)))`, 'g');
  return source.replace(BUFFER_PARAMETER, '').replace(argument, '');
}

const withConstantSizes = (source, buffers, constants) =>
  source
    .replace(LET_OF_SIZE, 'const')
    .replace(/\bshape\(&(\w+)\)/g, (_, name) => `vec3u(${threeAxes(buffers[name].shape)})`)
    .replace(/\barrayLength\(&(\w+)\)/g, (_, name) => `${buffers[name].length}u`)
    .replace(/\boverride (\w+): (\w+);/g, (_, name, type) => `const ${name}: ${type} = ${constants[name]};`);

/** Turns the kernel into the function `item`. The parameters that `fixed` has an expression for become constants. */
const asFunction = (source, fixed) =>
  source.replace(new RegExp(`${SIGNATURE.source} {`), (_, parameters) => {
    const kept = Array.from(parameters.matchAll(PARAMETER)).filter(({ groups }) => !(groups.name in fixed));
    const declarations = Object.entries(fixed).map(([name, value]) => `const ${name} = ${value};`);
    return `fn item(${kept.map(([text]) => text.replace(/@\w+ /, '')).join(', ')}) { ${declarations.join(' ')}`;
  });

/**
 * Gives the parts that `WebGpu.kernel` takes. Values that are numbers come in the uniform `values`, in the order of
 * their parameters, but for the `fixedValues`. So does the range, ahead of them, unless it `isRangeFixed`.
 */
export function plainWgsl({ source, args, range, constants }, { isRangeFixed, fixedValues }) {
  const buffers = {};
  const elements = {};
  const fields = isRangeFixed ? [] : ['range: vec3u'];
  const callArguments = [];
  const fixed = {};
  const axes = 'xyz'.slice(0, range.length);
  const size = isRangeFixed ? `vec3u(${threeAxes(range)})` : 'values.range';

  for (const { attribute, name, element, type } of parametersOf(source)) {
    if (attribute === 'range' && isRangeFixed) {
      fixed[name] = `${type}(${size}.${axes})`;
    } else if (fixedValues.includes(name)) {
      fixed[name] = `${type}(${args[name]})`;
    } else if (attribute) {
      const place = range.length === 1 ? 'i' : `id.${axes}`;
      callArguments.push(`${type}(${attribute === 'index' ? place : `${size}.${axes}`})`);
    } else if (element) {
      buffers[name] = args[name];
      elements[name] = element;
    } else if (typeof args[name] === 'number') {
      fields.push(`${name}: ${type}`);
      callArguments.push(`values.${name}`);
    } else {
      elements[name] = type;
      callArguments.push(`${name}[0]`);
    }
  }

  const { code, stored } = linearized(
    withConstantSizes(withGlobalBuffers(asFunction(source, fixed), buffers), buffers, constants),
    buffers,
  );
  const isWritten = (name) => stored.has(name) || elements[name].startsWith('atomic');
  const bindings = (written) =>
    Object.fromEntries(Object.entries(elements).filter(([name]) => isWritten(name) === written));
  const indexFunctions = mapValues(buffers, ({ shape }, name) =>
    shape.length > 1 ? indexFunction(name, shape) : '',
  );
  const struct = fields.length > 0 ? `struct Values { ${fields.join(', ')} }` : '';
  const guard = isRangeFixed ? '' : 'if (any(id >= values.range)) { return; }';
  return {
    uniforms: struct ? { values: 'Values' } : {},
    reads: bindings(false),
    writes: bindings(true),
    declarations: [struct, ...Object.values(indexFunctions), code].join('\n'),
    body: `${guard} item(${callArguments.join(', ')});`,
  };
}
