// The document format, field by field. rules.ts checks what spans fields.

import * as z from 'zod';
import { isDatum, type Datum } from './buffer-data.js';
import { COMMAND_TYPES, OPERATORS } from './commands.js';
import { grouped, LIMITS } from './limits.js';
import { ADDRESS_MODES, DIMENSIONS, FILTERS, TEXTURE_FORMATS } from './textures.js';

export const FORMAT = 'kernelgraph-playground';
export const VERSION = 2;
export const SOURCE_TYPES = ['kernel', 'shader', 'module'] as const;
export const VIEW_KINDS = ['table', 'plot', 'heatmap', 'image', 'points', 'points3d'] as const;

/** WGSL's identifiers, which are also safe as JavaScript property names. */
export const NAME = /^(?!__)[\p{XID_Start}_]\p{XID_Continue}*$/u;

const name = z.string().max(64).regex(NAME, 'a name is letters, digits and _, and starts with a letter');
const natural = z.int().min(0);
const extents = z.array(natural).min(1).max(3);
const shapeOf = z.strictObject({ shapeOf: name });
const shape = z.union([extents, shapeOf], 'a shape is one to three whole numbers, or the shape of a buffer');

export type Literal = number | boolean | Literal[] | { bigint: string } | { struct: Record<string, Literal> };

const literal: z.ZodType<Literal> = z.lazy(() =>
  z.union(
    [
      z.number(),
      z.boolean(),
      z.array(literal),
      z.strictObject({ bigint: z.string().regex(/^(-?\d{1,20}|0x[\da-f]{1,16})$/i) }),
      z.strictObject({ struct: z.record(name, literal) }),
    ],
    'a value is a number, true or false, a list such as [1, 2], or a struct such as {"a": 1}',
  ),
);

const elementType = z.union(
  [z.string().min(1).max(64), z.strictObject({ kernel: name, struct: name })],
  'a type is a name such as f32, or a struct such as sum.Pair',
);

/** A buffer by its name, or a slice, region or view of one. */
export type Part =
  | string
  | { buffer: Part; start: number; end: number | string }
  | { buffer: Part; origin: number[]; size: number[] }
  | { buffer: Part; type: DocType; shape?: number[] };

const partOf = (buffer: z.ZodType<Part>): z.ZodType<Part> =>
  z.union([
    name,
    z.strictObject({ buffer, start: natural, end: z.union([natural, name]) }),
    z.strictObject({ buffer, origin: extents.min(2), size: extents.min(2) }),
    z.strictObject({ buffer, type: elementType, shape: extents.optional() }),
  ]);

/** The depth is bounded, as each step triples the cost of a check. */
const part = partOf(partOf(partOf(name)));
const texturePart = z.strictObject({ texture: name, level: natural.optional(), layer: natural.optional() });
const list = z.strictObject({
  list: z
    .array(z.union([part, literal]))
    .min(1)
    .max(LIMITS.definitions),
});
const argument = z.union(
  [part, texturePart, z.strictObject({ accumulate: part }), list, literal],
  'an argument is a name, a part of a buffer or texture, an accumulation, a value, or a list',
);

const node = z.strictObject({
  id: name,
  type: z.enum(COMMAND_TYPES),
  label: z.string().max(200).optional(),
  after: z.array(name).max(LIMITS.nodes).optional(),
  kernel: name.optional(),
  entry: name.optional(),
  operator: z.enum(OPERATORS).optional(),
  args: z.record(name, argument).optional(),
  range: z
    .union([extents, shapeOf, part, texturePart], 'a range is a shape, a buffer, a texture, or a part of one')
    .optional(),
  groupSize: shape.optional(),
  groups: z.union([extents, shapeOf, part], 'groups are a shape, a buffer or a slice').optional(),
  local: z.record(name, shape).optional(),
  constants: z
    .record(name, z.union([z.number(), z.boolean()], 'a constant is a number, true or false'))
    .optional(),
  get bodies() {
    return z.array(z.array(node)).optional();
  },
});

const kernel = z.strictObject({
  name,
  type: z.enum(SOURCE_TYPES),
  entry: name.optional(),
  imports: z.array(name).max(LIMITS.definitions).optional(),
  source: z
    .string()
    .max(LIMITS.sourceCharacters, `a source may have ${grouped(LIMITS.sourceCharacters)} characters`),
});

/** Many times as fast as a schema for each number. */
const isNumberList = (data: unknown): boolean =>
  Array.isArray(data) && data.length <= LIMITS.dataValues && data.every(isDatum);

const buffer = z.strictObject({
  name,
  type: elementType,
  shape,
  temp: z.boolean().optional(),
  data: z
    .union(
      [z.custom<Datum[]>(isNumberList), z.strictObject({ rgba: z.string().regex(/^[\dA-Za-z+/]*={0,2}$/) })],
      `data is a list of up to ${grouped(LIMITS.dataValues)} numbers, or pixels in base64`,
    )
    .optional(),
  headings: z.array(z.string()).optional(),
});

const texture = z.strictObject({
  name,
  format: z.enum(TEXTURE_FORMATS),
  shape,
  dimension: z.enum(DIMENSIONS).optional(),
  levels: z.int().min(1).optional(),
});

const sampler = z.strictObject({ name, filter: z.enum(FILTERS), address: z.enum(ADDRESS_MODES) });

const param = z.strictObject({
  name,
  value: literal,
  control: z
    .discriminatedUnion('kind', [
      z.strictObject({
        kind: z.literal('slider'),
        min: z.number(),
        max: z.number(),
        step: z.number().positive(),
      }),
      z.strictObject({ kind: z.literal('pointer') }),
    ])
    .optional(),
});

const view = z.strictObject({
  buffer: name,
  kind: z.enum(VIEW_KINDS),
  min: z.number().optional(),
  max: z.number().optional(),
  log: z.boolean().optional(),
  slice: natural.optional(),
  color: z.strictObject({ buffer: name, min: z.number().optional(), max: z.number().optional() }).optional(),
  orbit: z.strictObject({ turn: z.number(), tilt: z.number() }).optional(),
  zoom: z.number().positive().optional(),
});

export const documentSchema = z.strictObject({
  format: z.literal(FORMAT),
  version: z.literal(VERSION, `it must be a whole number from 1 to ${VERSION}`),
  title: z.string().max(200),
  description: z.string().max(2000),
  animated: z.boolean(),
  timed: z.boolean().optional(),
  kernels: z.array(kernel).max(LIMITS.definitions),
  buffers: z.array(buffer).max(LIMITS.definitions),
  textures: z.array(texture).max(LIMITS.definitions).optional(),
  samplers: z.array(sampler).max(LIMITS.definitions).optional(),
  params: z.array(param).max(LIMITS.definitions),
  setup: z.array(node),
  graph: z.array(node),
  views: z.array(view).max(LIMITS.views),
});

export type Doc = z.infer<typeof documentSchema>;
export type DocNode = z.infer<typeof node>;
export type DocKernel = z.infer<typeof kernel>;
export type DocBuffer = z.infer<typeof buffer>;
export type DocTexture = z.infer<typeof texture>;
export type DocSampler = z.infer<typeof sampler>;
export type DocType = z.infer<typeof elementType>;
export type DocParam = z.infer<typeof param>;
export type DocView = z.infer<typeof view>;
export type DocShape = z.infer<typeof shape>;
/** Anything that a node's argument or size can be. */
export type Term = z.infer<typeof argument> | DocShape;
/** `setup` runs once, on fresh buffers; `graph` is what each run replays. */
export type Stage = 'setup' | 'graph';

export const blankDocument = (): Doc => ({
  format: FORMAT,
  version: VERSION,
  title: 'Untitled',
  description: '',
  animated: false,
  kernels: [],
  buffers: [],
  params: [],
  setup: [],
  graph: [],
  views: [],
});
