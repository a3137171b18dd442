import { fill, init, reduce } from 'kernelgraph';

export async function example() {
  const gpu = await init();
  const x = gpu.buffer(Float32Array.of(1, 2, 3));
  const y = gpu.buffer('f32', 3);
  const total = gpu.buffer('f32', 1);

  const saxpy = await gpu.kernel(`
    @kernel fn saxpy(
      @index i: u32, a: f32, x: array<f32>, y: array<f32>
    ) {
      y[i] += a * x[i];
    }`);

  const a = gpu.param(2);
  const graph = gpu.graph();
  graph.add(fill(y, 1));
  graph.add(saxpy({ a, x, y }, { range: 3 }));
  graph.add(reduce('add', y, total));
  const exec = await graph.finalize();

  const results = [];
  for (const value of [2, 10]) {
    exec.set(a, value);
    gpu.submit(exec);
    const [sum] = await total.read();
    results.push(`a = ${value}: total = ${sum}`);
  }
  return { results, plan: exec.explain(), adapter: gpu.info };
}
