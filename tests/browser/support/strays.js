// Values that a call does not expect.

import { canvasOf } from './pixels.js';

/** What a stray value throws by itself. A call may pass it on. */
export const OWN_ERROR = new Error('thrown by the value');

export function throwOwn() {
  throw OWN_ERROR;
}

/** A proxy that calls `hook` whenever it is looked at. */
export function watched(target, hook) {
  const traps = ['get', 'has', 'ownKeys', 'getPrototypeOf', 'getOwnPropertyDescriptor'];
  const trap = (name) => [name, (...args) => (hook(), Reflect[name](...args))];
  return new Proxy(target, Object.fromEntries(traps.map(trap)));
}

/** By name, for the report of a failure. */
export async function strayValues() {
  const [detached, cyclic, record] = [new Int32Array(4), [], {}];
  detached.buffer.transfer();
  cyclic.push(cyclic);
  record.by = record;
  const shrunk = new Int32Array(new ArrayBuffer(16, { maxByteLength: 16 }), 0, 4);
  shrunk.buffer.resize(0);
  const closed = await createImageBitmap(new ImageData(2, 2));
  closed.close();
  const transferred = canvasOf(2, 2);
  transferred.transferControlToOffscreen();
  const numbers = [NaN, -1, -0, 0.5, 3, 65_536, 2 ** 31, 2 ** 32 - 1, 2 ** 32, 2 ** 53, 1e300, -Infinity];
  const lists = [
    [],
    [0],
    [NaN],
    [65_536, 65_536, 65_536],
    [2 ** 32 - 1, 2],
    [1, 1, 1, 1],
    [null],
    [[]],
    [{}],
  ];
  const texts = [
    '',
    'f32',
    'u64',
    'array<u8, 4000000000>',
    'array<f32, 0>',
    'vec3<',
    '\ud800\0é',
    '__proto__',
  ];
  const plain = [...numbers, ...lists, ...texts, undefined, null, true, 1n, -(2n ** 70n)];
  const posing = ['OffscreenCanvas', 'ImageBitmap', 'Int32Array'].map((name) => [
    `an object that poses as ${name}`,
    { [Symbol.toStringTag]: name, width: 2, height: 2 },
  ]);
  return {
    ...Object.fromEntries(plain.map((value, place) => [`${typeof value} ${value} (${place})`, value])),
    ...Object.fromEntries(posing),
    'a long text': 'é'.repeat(1000),
    'a symbol': Symbol('stray'),
    'a function': () => {},
    'an empty object': {},
    'an object with no prototype': Object.create(null),
    'an object that contains itself': record,
    'an object with a length': { length: 2 ** 31 },
    'a boxed number': Object(1),
    'a map': new Map(),
    'a promise': Promise.resolve(),
    'a list with holes': new Array(3),
    'a vast list of holes': new Array(2 ** 32 - 1),
    'a list that contains itself': cyclic,
    'a detached array': detached,
    'an array that can grow': new Int32Array(new ArrayBuffer(16, { maxByteLength: 32 })),
    'an array past the end of its memory': shrunk,
    'an array in shared memory': new Int32Array(
      new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer,
      4,
      4,
    ),
    'a Float64Array': new Float64Array(4),
    'a DataView': new DataView(new ArrayBuffer(4)),
    'an ArrayBuffer': new ArrayBuffer(16),
    'a closed bitmap': closed,
    'a canvas of no size': canvasOf(0, 0),
    'a canvas that was transferred': transferred,
    'an OffscreenCanvas with no context': new OffscreenCanvas(2, 2),
    'an object that throws': watched({}, throwOwn),
    'a list that throws': watched([], throwOwn),
  };
}
