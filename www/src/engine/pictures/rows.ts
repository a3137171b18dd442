// Where the scalars of a buffer lie on the GPU, so that one kernel can take them from elements of any type.

import type { Buffer, Scalar, StructType } from 'kernelgraph';
import { product } from '../../document/lookup.js';
import { repetitionOf } from '../../document/type-names.js';
import { gridOf, laneNames } from '../contents.js';

/** One scalar of every row. */
export interface Lane {
  readonly name: string;
  readonly scalar: Scalar;
  /** In bytes, from the start of the row. */
  readonly offset: number;
}

interface Layout {
  readonly lanes: readonly Lane[];
  /** The bytes from one row to the next. */
  readonly stride: number;
}

/** A buffer as rows of lanes. A row is an element, or a line of a narrow grid. */
export interface Rows extends Layout {
  readonly buffer: Buffer;
  readonly shape: readonly number[];
  readonly count: number;
}

/** By name: those that a struct's members may have as their types. */
export type Structs = Readonly<Partial<Record<string, StructType>>>;

export const bytesOf = (scalar: Scalar): number => Number(scalar.slice(1)) / 8;

const placed = (lanes: readonly Lane[], name: string, offset: number): Lane[] =>
  lanes.map((lane) => ({
    ...lane,
    name: lane.name ? `${name}.${lane.name}` : name,
    offset: offset + lane.offset,
  }));

function repeated({ lanes, stride }: Layout, count: number, room = count): Layout {
  const copies = Array.from({ length: count }, (_, index) => placed(lanes, String(index), index * stride));
  return { lanes: copies.flat(), stride: room * stride };
}

function structLayout({ members, stride }: StructType, structs: Structs): Layout {
  const lanes = members.flatMap(({ name, type, offset }) =>
    placed(layoutOf(type, structs).lanes, name, offset),
  );
  return { lanes, stride };
}

function layoutOf(spelling: string, structs: Structs): Layout {
  const type = spelling.replace(/\s/g, '').replace(/^atomic<(.*)>$/, '$1');
  if (Object.hasOwn(structs, type)) return structLayout(structs[type]!, structs);

  const repetition = repetitionOf(type);
  if (repetition) return repeated(layoutOf(repetition.part, structs), repetition.count, repetition.room);
  if (!/^[fiu]\d+$/.test(type)) throw new Error(`A picture cannot show the type ${spelling}.`);
  return { lanes: [{ name: '', scalar: type as Scalar, offset: 0 }], stride: bytesOf(type as Scalar) };
}

const renamed = (lanes: readonly Lane[], names: readonly string[]): Lane[] =>
  lanes.map((lane, position) => ({ ...lane, name: names[position] }));

/** A row for each element. */
export function elementsOf(buffer: Buffer, structs: Structs): Rows {
  const { type, shape, stride, length: count } = buffer;
  if (typeof type !== 'string') return { ...structLayout(type, structs), buffer, shape, count };
  const { lanes } = layoutOf(type, structs);
  return { lanes: renamed(lanes, laneNames(lanes.length)), stride, buffer, shape, count };
}

/** The rows and columns that a table of these elements has. */
export function tabulated(elements: Rows, headings: readonly string[] | undefined): Rows {
  const { buffer, shape } = elements;
  const { columns, rowShape } = gridOf({ shape, lanes: elements.lanes.map(({ name }) => name), headings });
  const { lanes, stride } = rowShape.length < shape.length ? repeated(elements, shape[0]) : elements;
  return { lanes: renamed(lanes, columns), stride, buffer, shape: rowShape, count: product(rowShape) };
}
