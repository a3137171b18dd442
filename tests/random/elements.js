import { Random } from './random.js';

export const INTEGER_ARRAYS = {
  i32: Int32Array,
  u32: Uint32Array,
  i16: Int16Array,
  u16: Uint16Array,
  i8: Int8Array,
  u8: Uint8Array,
};

export const RECORD_WGSL = 'struct Record { wide: i32, short: i16, tiny: u8 }';

/** A `Record`, with each field wrapped as a store would wrap it. */
export const record = (wide, short, tiny) => ({
  wide: wide | 0,
  short: (short << 16) >> 16,
  tiny: tiny & 0xff,
});

export const elementBytes = (type) => INTEGER_ARRAYS[type]?.BYTES_PER_ELEMENT ?? 8;

export const volume = (shape) => shape.reduce((product, size) => product * size, 1);

export function elementFromBits(type, bits) {
  return type === 'Record' ? record(bits, bits >> 5, bits >> 9) : INTEGER_ARRAYS[type].of(bits)[0];
}

/** What a buffer holds before the first run: noise from its seed, or zeros for a temp. */
export function initialContents({ type, shape, seed, temp }) {
  const random = new Random(seed);
  const length = volume(shape);
  const nextBits = () => (temp ? 0 : random.bits());
  if (type === 'Record') return Array.from({ length }, () => elementFromBits(type, nextBits()));
  return new INTEGER_ARRAYS[type](length).map(nextBits);
}
