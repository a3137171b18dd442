// Takes the names of WGSL's arrays, matrices and vectors apart.

const SUFFIXES: Partial<Record<string, string>> = { f: 'f32', h: 'f16', i: 'i32', u: 'u32' };

/** A type that holds `count` of another, and takes the room of `room` of them. */
export interface Repetition {
  readonly part: string;
  readonly count: number;
  readonly room: number;
}

const repetition = (part: string, count: number, room = count): Repetition => ({ part, count, room });

/** An array's elements, a matrix's columns or a vector's components. Other types have none. */
export function repetitionOf(spelling: string): Repetition | undefined {
  const type = spelling.replace(/\s/g, '');
  const array = /^array<(.+),(\d+)[iu]?>$/.exec(type);
  if (array) return repetition(array[1], Number(array[2]));
  const matrix = /^mat(\d)x(\d)(.+)$/.exec(type);
  if (matrix) return repetition(`vec${matrix[2]}${matrix[3]}`, Number(matrix[1]));
  const vector = /^vec(\d)<?(\w+)>?$/.exec(type);
  if (!vector) return undefined;
  const size = Number(vector[1]);
  return repetition(SUFFIXES[vector[2]] ?? vector[2], size, size === 3 ? 4 : size);
}
