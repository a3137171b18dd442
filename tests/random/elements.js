// Types go by their WGSL names. A value is a number, a boolean, or a list of its parts' values.

export const INTEGER_ARRAYS = {
  i32: Int32Array,
  u32: Uint32Array,
  i16: Int16Array,
  u16: Uint16Array,
  i8: Int8Array,
  u8: Uint8Array,
};
export const ARRAYS = { ...INTEGER_ARRAYS, f32: Float32Array };

/** Most have padding. A `Nest` is too large for a register. */
export const STRUCTS = {
  Record: { wide: 'i32', short: 'i16', tiny: 'u8' },
  Header: { count: 'u32', pair: 'vec2i' },
  Row: { values: 'array<i32, 4>' },
  Particle: { place: 'vec3f', mass: 'f32' },
  Body: { id: 'i32', speed: 'vec3f' },
  Cell: { age: 'u8', place: 'vec2f' },
  Nest: { head: 'Header', rows: 'array<vec3u, 3>', last: 'i32' },
};

const SUFFIXES = { i: 'i32', u: 'u32', f: 'f32', b: 'bool' };

export const volume = (shape) => shape.reduce((product, size) => product * size, 1);

export const roundUp = (size, multiple) => Math.ceil(size / multiple) * multiple;

export const vectorOf = (scalar, width) => (width === 1 ? scalar : `vec${width}${scalar[0]}`);

function scalarLayout(scalar) {
  const size = ARRAYS[scalar]?.BYTES_PER_ELEMENT ?? 4;
  return { scalar, width: 1, size, align: size, parts: [] };
}

function arrayLayout(element, length) {
  const { stride, align } = layoutOf(element);
  const parts = Array.from({ length }, (_, index) => ({ type: element, offset: index * stride }));
  return { element, size: length * stride, align, parts };
}

function vectorLayout(scalar, width) {
  return { ...arrayLayout(scalar, width), scalar, width, align: width === 2 ? 8 : 16 };
}

function structLayout(members) {
  let end = 0;
  const parts = Object.entries(members).map(([name, type]) => {
    const offset = roundUp(end, layoutOf(type).align);
    end = offset + layoutOf(type).size;
    return { name, type, offset };
  });
  const align = Math.max(...parts.map(({ type }) => layoutOf(type).align));
  return { size: roundUp(end, align), align, parts };
}

function parse(type) {
  const array = /^array<(\w+)(?:, (\d+))?>$/.exec(type);
  if (array) return arrayLayout(array[1], Number(array[2] ?? 0));
  const vector = /^vec(\d)(\w)$/.exec(type);
  if (vector) return vectorLayout(SUFFIXES[vector[2]], Number(vector[1]));
  const matrix = /^mat(\d)x(\d)f$/.exec(type);
  if (matrix) return arrayLayout(`vec${matrix[2]}f`, Number(matrix[1]));
  return STRUCTS[type] ? structLayout(STRUCTS[type]) : scalarLayout(type);
}

const layouts = new Map();

/**
 * `{ size, align, stride, parts, scalars }`, by WGSL's rules. A scalar or vector has its `scalar` and `width` too,
 * and whatever can be indexed has its `element`.
 */
export function layoutOf(type) {
  if (!layouts.has(type)) {
    const { scalar, width, element, size, align, parts } = parse(type);
    const scalars = width === 1 ? [scalar] : parts.flatMap((part) => layoutOf(part.type).scalars);
    layouts.set(type, { scalar, width, element, size, align, parts, scalars, stride: roundUp(size, align) });
  }
  return layouts.get(type);
}

export const isScalar = (type) => layoutOf(type).width === 1;

/** A scalar or a vector of numbers. */
export const isNumeric = (type) => layoutOf(type).scalar in ARRAYS;

export const isFloat = (type) => layoutOf(type).scalar === 'f32';

export const isNarrow = (type) => layoutOf(type).scalars.some((scalar) => layoutOf(scalar).size < 4);

/** Whether a typed array holds it as the GPU does. */
export const isTight = (type) => isNumeric(type) && layoutOf(type).width !== 3;

/** The type that a load gives. */
export const widened = (type) => (type in INTEGER_ARRAYS ? `${type[0]}32` : type);

/** Only types of one family may view each other's bytes, as the bits of a float's zero are not defined. */
export function familyOf(type) {
  const floats = layoutOf(type).scalars.map(isFloat);
  if (floats.every(Boolean)) return 'float';
  return floats.some(Boolean) ? type : 'integer';
}

/** A value of the type, with each of its scalars from `scalarOf`. */
export function valueOf(type, scalarOf) {
  return isScalar(type) ? scalarOf(type) : layoutOf(type).parts.map((part) => valueOf(part.type, scalarOf));
}

export const zeroOf = (type) => valueOf(type, (scalar) => (scalar === 'bool' ? false : 0));

/** Floats are few and dyadic, so that arithmetic on them is exact. */
export function randomScalar(random, scalar) {
  if (scalar === 'f32') return random.between(-40, 40) / 4;
  return ARRAYS[scalar].of(random.chance(0.2) ? random.bits() : random.between(-9, 300))[0];
}

export const randomValue = (random, type) => valueOf(type, (scalar) => randomScalar(random, scalar));

/** The value as the package takes it. A part may be `{ param }`, which names one of `params`. */
export function toHost(type, value, params) {
  if (value.param) return params[value.param];
  if (isScalar(type)) return value;
  const entries = layoutOf(type).parts.map((part, place) => [
    part.name,
    toHost(part.type, value[place], params),
  ]);
  return STRUCTS[type] ? Object.fromEntries(entries) : entries.map(([, part]) => part);
}
