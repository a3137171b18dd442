export const tabulate = (ArrayType, length, valueAt) =>
  ArrayType.from({ length }, (_, index) => valueAt(index));

/** 0, 1, 2, ... */
export const ramp = (length, ArrayType = Int32Array) => tabulate(ArrayType, length, (index) => index);

export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const sumTo = (length) => (length * (length - 1)) / 2;

/** Too many items for one workgroup or one tile, and a multiple of no group or vector size. */
export const WIDE = 5003;
