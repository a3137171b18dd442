import { expect } from 'chai';
import { accumulate, copy, empty, fill, memset, reduce } from 'kernelgraph';
import { expectContents, expectFailure, expectThrow } from './support/expect.js';
import { expectRefused } from './support/graphs.js';
import { buffer, gpu, ints, kernel, launch } from './support/runtime.js';

describe('misuse', () => {
  const SCALE = `
    override BIAS: i32 = 0;
    @kernel fn scale(@index i: u32, factor: i32, values: array<i32>) { values[i] = factor * values[i] + BIAS; }`;
  let scale;
  let values;

  beforeEach(async () => {
    scale = await kernel(SCALE);
    values = ints(1, 2, 3, 4);
  });

  const scaling = (args, options) => scale({ factor: 2, values, ...args }, { range: 4, ...options });

  // Each row: the error's code, what makes the command, and what the message must name.
  const COMMANDS = {
    'a missing argument': ['argument', () => scale({ values }, { range: 4 }), 'factor'],
    'an unknown argument': ['argument', () => scaling({ factr: 2 }), 'factr'],
    'a string for a number': ['argument', () => scaling({ factor: '2' }), 'factor'],
    'a fraction for an integer': ['argument', () => scaling({ factor: 1.5 }), 'factor'],
    'NaN for an integer': ['argument', () => scaling({ factor: NaN }), 'factor'],
    'an integer past 32 bits': ['argument', () => scaling({ factor: 2 ** 32 }), 'factor'],
    'a vector for a scalar': ['argument', () => scaling({ factor: [1, 2] }), 'factor'],
    'a param that does not fit its use': ['argument', () => scaling({ factor: gpu.param(0.5) }), 'factor'],
    'a longer buffer for a value': [['argument', 'range'], () => scaling({ factor: ints(1, 2) }), 'factor'],
    'a value buffer of the wrong type': ['type', () => scaling({ factor: buffer('f32', 1) }), 'factor'],
    'a typed array for a buffer': ['argument', () => scaling({ values: new Int32Array(4) }), 'values'],
    'a buffer of the wrong type': [
      'type',
      () => scaling({ values: buffer('f32', 4) }),
      'values',
      'f32',
      'i32',
    ],
    'accumulate on a plain buffer': ['argument', () => scaling({ values: accumulate(values) }), 'values'],
    'an unknown option': ['argument', () => scaling({}, { groupsize: 2 }), 'groupsize'],
    'an unknown constant': ['argument', () => scaling({}, { constants: { BAIS: 1 } }), 'BAIS'],
    'a missing range': [['argument', 'range'], () => scale({ factor: 2, values }), 'range'],
    'a negative range': ['range', () => scaling({}, { range: -1 })],
    'a fractional range': ['range', () => scaling({}, { range: 1.5 })],
    'a range with more dimensions than the index': ['range', () => scaling({}, { range: [2, 2] })],
    'a range that is no multiple of the group size': ['range', () => scaling({}, { groupSize: 3 }), 3, 4],
    'a group of no items': ['range', () => scaling({}, { groupSize: 0 })],
    'a fill value that does not fit': ['argument', () => fill(buffer('u8', 4), 256), 'u8'],
    'a fill of too few components': ['argument', () => fill(buffer('vec3f', 1), [1, 2])],
    'a memset of more than a byte': ['argument', () => memset(values, 256)],
    'a copy between types': ['type', () => copy(buffer('u32', 4), values), 'u32', 'i32'],
    'a copy between lengths': ['range', () => copy(buffer('i32', 5), values), 4, 5],
    'an unknown reduction': ['argument', () => reduce('mean', values, ints(0)), 'mean'],
    'a bitwise reduction of floats': [
      ['type', 'argument'],
      () => reduce('xor', buffer('f32', 4), buffer('f32', 1)),
      'xor',
    ],
    'a reduction into a narrower type': ['type', () => reduce('add', values, buffer('i8', 1)), 'i8'],
    'a reduction into many elements': ['range', () => reduce('add', buffer('i32', 9), values)],
    'something that is no command': ['argument', () => ({ kind: 'fill' })],
    'a kernel that was not called': ['argument', () => scale],
    'a list with one bad command': ['argument', () => [fill(values, 0), null]],
  };

  for (const [mistake, [code, make, ...mentions]] of Object.entries(COMMANDS)) {
    it(`refuses ${mistake}, and changes nothing`, async () => {
      const graph = gpu.graph();
      expectRefused(code, make, ...mentions);
      expectThrow(code, () => graph.add(make()), ...mentions);
      expect(graph.nodes).to.have.length(0);
      await expectContents([values, [1, 2, 3, 4]]);
    });
  }

  const CALLS = {
    'an unknown element type': [['argument', 'type'], () => buffer('f64', 1), 'f64'],
    'a Float64Array': [['argument', 'type'], () => buffer(new Float64Array(1))],
    'a plain array with no type': ['argument', () => buffer([1, 2]), 'type'],
    'data that does not fit its type': ['argument', () => buffer([1, 300], { type: 'u8' }), 300],
    'a negative length': ['range', () => buffer('f32', -1)],
    'a shape of four dimensions': ['range', () => buffer('f32', [1, 1, 1, 1])],
    'a shape that the data does not fill': ['range', () => buffer(new Float32Array(5), { shape: [2, 3] })],
    'host memory from a plain array': ['argument', () => buffer([1], { type: 'i32', memory: 'host' })],
    'an unknown kind of memory': ['argument', () => buffer(new Int32Array(1), { memory: 'far' }), 'memory'],
    'a write of another length': ['range', () => values.write(new Int32Array(5))],
    'a write of another type': [['type', 'argument'], () => values.write(new Float32Array(4))],
    'a slice past the end': ['range', () => values.slice(1, 5), 5],
    'a slice that runs backwards': ['range', () => values.slice(3, 2)],
    'a region past an edge': ['range', () => buffer('i32', [4, 4]).region([3, 0], [2, 1])],
    'a region of other dimensions': ['range', () => buffer('i32', [4, 4]).region([0], [2])],
    'a view that leaves bytes over': ['range', () => buffer('u8', 5).view('u32')],
    'a view of a region with gaps': ['range', () => buffer('i32', [4, 4]).region([0, 0], [2, 2]).view('u32')],
    'an after that is no list of nodes': [
      'argument',
      () => gpu.graph().add(empty(), { after: [7] }),
      'after',
    ],
  };

  for (const [mistake, [code, call, ...mentions]] of Object.entries(CALLS)) {
    it(`refuses ${mistake}`, () => {
      expectThrow(code, call, ...mentions);
    });
  }

  it('refuses a launch without a constant that has no default', async () => {
    const source = 'override SIZE: i32; @kernel fn sized(y: array<i32>) { y[0] = SIZE; }';
    await expectFailure('argument', () => launch(source, { y: values }), 'SIZE');
  });

  it('refuses arguments that disagree on a type parameter', async () => {
    const source = '@kernel fn same<T>(x: array<T>, other: array<T>) { other[0] = x[0]; }';
    await expectFailure('type', () => launch(source, { x: values, other: buffer('f32', 1) }), 'other');
  });

  it('refuses an unknown setting of optimize', () =>
    expectFailure('argument', () => gpu.graph().finalize({ optimize: 'fast' }), 'optimize'));
});
