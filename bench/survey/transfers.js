// Data between the host and the GPU.
import { lengthOf, times } from '../harness/data.js';
import { feature, GRIDS, HAND } from './feature.js';
import { isAwaited, ramp, reads, sampled, withRust, writes } from './host.js';
import { seededFloats } from './memory.js';
import { inner } from './parts.js';

// From 4 bytes to 114 MiB.
const WORD_COUNTS = [1, 300_007, 3_000_017, 30_000_001];
const ELEMENT_COUNTS = [11, 100_003, 1_000_003];
const OBJECT_COUNTS = [11, 10_007, 100_003];

const floats = (shape) => ({ type: 'f32', shape });

const readWhole = (buffer) => () => buffer.read();

/** By hand: reads `length` floats, and gives them to `convert`. */
const readFloats =
  (length, convert = (data) => data) =>
  (buffer, webgpu) => {
    const read = webgpu.reader(buffer, 0, 4 * length);
    return async () => convert(new Float32Array(await read()));
  };

const writeOurs = (makeData) => (buffer) => {
  const data = makeData();
  return () => buffer.write(data);
};

/** By hand: writes the data, after `convert` has laid it out. */
const writeByHand =
  (makeData, convert = (data) => data) =>
  (buffer, { device }) => {
    const data = makeData();
    return () => device.queue.writeBuffer(buffer, 0, convert(data));
  };

/** Copies vectors of three between arrays with these strides. */
const restrided = (from, to) => (data) => {
  const result = new Float32Array((data.length / from) * to);
  for (let a = 0, b = 0; a < data.length; a += from, b += to) {
    result[b] = data[a];
    result[b + 1] = data[a + 1];
    result[b + 2] = data[a + 2];
  }
  return result;
};

const toParticles = (data) =>
  times(data.length / 8, (index) => {
    const at = 8 * index;
    return {
      position: [data[at], data[at + 1], data[at + 2]],
      mass: data[at + 3],
      velocity: [data[at + 4], data[at + 5], data[at + 6]],
      age: data[at + 7],
    };
  });

function fromParticles(particles) {
  const data = new Float32Array(8 * particles.length);
  particles.forEach(({ position, mass, velocity, age }, index) => {
    for (let axis = 0; axis < 3; axis++) {
      data[8 * index + axis] = position[axis];
      data[8 * index + 4 + axis] = velocity[axis];
    }
    data[8 * index + 3] = mass;
    data[8 * index + 7] = age;
  });
  return data;
}

/** By hand: a packed buffer for a grid's inner part, and a function that runs `body` between the two. */
async function packing(webgpu, grid, shape, access, body) {
  const { size, hand } = inner(shape);
  const packed = webgpu.buffer(lengthOf(size));
  const dispatch = (await webgpu.kernel({ ...access, ...hand(body) }))({ grid, packed });
  return { packed, move: () => webgpu.submit([dispatch]) };
}

/** Reads while an empty submit each millisecond makes the browser look for finished work, as Firefox needs. */
const nudgedRead = (length) => (buffer, webgpu) => {
  const read = readFloats(length)(buffer, webgpu);
  return () => {
    const timer = setInterval(() => webgpu.device.queue.submit([]), 1);
    return read().finally(() => clearInterval(timer));
  };
};

function readRow(n) {
  const row = reads(floats(n), readWhole, readFloats(n));
  return withRust(
    row,
    n,
    () => seededFloats(floats(n)),
    (floats) => {
      floats.write();
      return { run: () => floats.read(), finish() {} };
    },
  );
}

function writeRow(n) {
  const data = () => ramp(n);
  return withRust(writes(floats(n), writeOurs(data), writeByHand(data)), n, data, (floats, gpu) => ({
    run: () => floats.write() ?? (isAwaited(n) ? gpu.finish() : undefined),
  }));
}

export const TRANSFER_FEATURES = [
  feature('read', 'f32', WORD_COUNTS, readRow),
  feature('read-latency', 'read 4 bytes', [1], (n) => {
    const [nudged, bare] = [nudgedRead, readFloats].map((hand) => reads(floats(n), readWhole, hand(n)));
    return {
      ...bare,
      references: { 'mapAsync, nudged': nudged.references[HAND], mapAsync: bare.references[HAND] },
    };
  }),
  feature('read-vec3', 'vec3f, without padding', ELEMENT_COUNTS, (n) =>
    reads({ type: 'vec3f', shape: n }, readWhole, readFloats(4 * n, restrided(4, 3))),
  ),
  feature('read-struct', 'particles, as objects', OBJECT_COUNTS, (n) =>
    reads({ type: 'Particle', shape: n }, readWhole, readFloats(8 * n, toParticles), (all) =>
      fromParticles(sampled(all)),
    ),
  ),
  feature('read-region', 'f32', GRIDS, (shape) =>
    reads(
      floats(shape),
      (buffer) => readWhole(inner(shape).of(buffer)),
      async (grid, webgpu) => {
        const access = { reads: { grid: 'f32' }, writes: { packed: 'f32' } };
        const { packed, move } = await packing(webgpu, grid, shape, access, 'packed[i] = grid[k];');
        const read = readFloats(packed.size / 4)(packed, webgpu);
        return () => (move(), read());
      },
    ),
  ),
  feature('read-slice-u8', 'u8 from element 1', ELEMENT_COUNTS, (n) =>
    reads(
      { type: 'u8', shape: 4 * n },
      (buffer) => readWhole(buffer.slice(1)),
      (buffer, webgpu) => {
        const read = webgpu.reader(buffer, 0, 4 * n);
        return async () => new Uint8Array(await read(), 1);
      },
    ),
  ),
  feature('write', 'f32', WORD_COUNTS, writeRow),
  feature(
    'write-slice-u8',
    'u8 from element 1; by hand, a kernel for the first word',
    ELEMENT_COUNTS,
    (n) => {
      const bytes = () => new Uint8Array(ramp(n).buffer, 1);
      const ours = (buffer) => writeOurs(bytes)(buffer.slice(1));
      return writes({ type: 'u8', shape: 4 * n }, ours, async (words, webgpu) => {
        const [data, edge, { queue }] = [bytes(), webgpu.buffer(1), webgpu.device];
        const body = 'words[0] = insertBits(words[0], edge[0], 8, 24);';
        const kernel = await webgpu.kernel({
          reads: { edge: 'u32' },
          writes: { words: 'u32' },
          range: [1],
          body,
        });
        const dispatch = kernel({ edge, words });
        return () => {
          queue.writeBuffer(edge, 0, data, 0, 4);
          queue.writeBuffer(words, 4, data, 3);
          webgpu.submit([dispatch]);
        };
      });
    },
  ),
  feature('write-vec3', 'vec3f, without padding', ELEMENT_COUNTS, (n) =>
    writes(
      { type: 'vec3f', shape: n },
      writeOurs(() => ramp(3 * n)),
      writeByHand(() => ramp(3 * n), restrided(3, 4)),
    ),
  ),
  feature('write-struct', 'particles, from objects', OBJECT_COUNTS, (n) => {
    const particles = () => toParticles(ramp(8 * n));
    return writes(
      { type: 'Particle', shape: n },
      writeOurs(particles),
      writeByHand(particles, fromParticles),
    );
  }),
  feature('write-region', 'f32', GRIDS, (shape) => {
    const { of, size } = inner(shape);
    const data = () => ramp(lengthOf(size));
    return writes(
      floats(shape),
      (buffer) => writeOurs(data)(of(buffer)),
      async (grid, webgpu) => {
        const access = { reads: { packed: 'f32' }, writes: { grid: 'f32' } };
        const { packed, move } = await packing(webgpu, grid, shape, access, 'grid[k] = packed[i];');
        const write = writeByHand(data)(packed, webgpu);
        return () => (write(), move());
      },
    );
  }),
];
