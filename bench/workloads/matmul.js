import { matmul } from 'kernelgraph';
import { grouped, sumOf } from '../harness/data.js';
import { libraryRow, randomInput } from '../shared/library.js';

// m × k times k × n.
const SHAPES = {
  square: { m: 2048, k: 2048, n: 2048 },
  vector: { m: 4096, k: 4096, n: 1, repeats: 8 },
  ragged: { m: 1237, k: 1531, n: 1109 },
  thin: { m: 4096, k: 4096, n: 8, repeats: 8 },
  flat: { m: 8, k: 4096, n: 4096, repeats: 8 },
  deep: { m: 64, k: 65_536, n: 64, repeats: 8 },
  batched: { m: 64, k: 64, n: 64, batch: 1024, repeats: 8 },
  small: { m: 128, k: 128, n: 128, repeats: 32 },
};

function inLuma({ m, k, n }, { GPUMatMul, GPUMatVec }, { a, b, to }) {
  if (n === 1) return new GPUMatVec({ matrix: a, vector: b, output: to, rows: m, columns: k });
  return new GPUMatMul({ left: a, right: b, output: to, m, k, n });
}

function matmulRow([name, { m, k, n, batch = 1, repeats }]) {
  const depth = batch > 1 ? [batch] : [];
  const product = `${grouped(m)} × ${grouped(k)} times ${grouped(k)} × ${grouped(n)}`;
  const valueAt = (a, b, place) => {
    const row = Math.floor(place / n);
    const column = Math.floor(row / m) * k * n + (place % n);
    return sumOf(k, (term) => a[row * k + term] * b[column + term * n]);
  };
  return libraryRow({
    name: `matmul-${name}`,
    work: batch > 1 ? `${grouped(batch)} products of ${product}` : product,
    inputs: { a: randomInput('f32', [k, m, ...depth], 1), b: randomInput('f32', [n, k, ...depth], 2) },
    output: { type: 'f32', shape: [n, m, ...depth] },
    valueAt: ({ a, b }) => valueAt.bind(null, a, b),
    command: ({ a, b, to }) => matmul(a, b, to),
    luma: batch > 1 ? undefined : (primitives, views) => inLuma({ m, k, n }, primitives, views),
    jax: (np, a, b) => [np.matmul(a, b)],
    tensorFlow: (tf, a, b) => tf.matMul(a, b),
    repeats,
  });
}

export const matmulRows = ({ smoke }) =>
  Object.entries(smoke ? { ragged: { m: 5, k: 7, n: 3 } } : SHAPES).map(matmulRow);
