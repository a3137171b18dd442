import type { Doc } from '../document/schema.js';

type Shapes = Readonly<Partial<Record<string, number[]>>>;

/** An example's own sizes are for a laptop's GPU. These buffers are smaller on a software adapter. */
const SOFTWARE_SHAPES: Readonly<Partial<Record<string, Shapes>>> = {
  'matrix-product': { a: [96, 96] },
  'n-body': { position: [1024] },
  network: {
    guess: [32, 32],
    features: [32, 1024],
    weights1: [32, 32],
    weights3: [3, 32],
    output: [3, 1024],
  },
  ocean: { spectrum: [64, 64], picture: [200, 160] },
  particles: { position: [50_000] },
  sph: { position: [1152], counts: [24, 24] },
};

/** Only an example that has two sizes waits for `isSoftware`. */
export async function sized(name: string, doc: Doc, isSoftware: () => Promise<boolean>): Promise<Doc> {
  const shapes = SOFTWARE_SHAPES[name];
  if (!shapes || !(await isSoftware())) return doc;
  return {
    ...doc,
    buffers: doc.buffers.map((buffer) => ({ ...buffer, shape: shapes[buffer.name] ?? buffer.shape })),
  };
}
