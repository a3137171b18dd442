// The simulation that each of the renderers draws.
import type { Buffer, Runtime } from 'kernelgraph';

/** A particle is its x and y from -1 to 1, and then its velocity. Gives a function that moves them on by some seconds. */
export async function simulateParticles(gpu: Runtime, particles: Buffer<'vec4f'>) {
  const advance = await gpu.kernel(`
    @kernel fn advance(@index i: u32, seconds: f32, particles: array<vec4f>) {
      let moved = particles[i].xy + seconds * particles[i].zw;
      particles[i] = vec4(fract(moved / 2 + 0.5) * 2 - 1, particles[i].zw);
    }`);

  const seconds = gpu.param(0);
  const graph = gpu.graph();
  graph.add(advance({ seconds, particles }, { range: particles.length }));
  const exec = await graph.finalize();

  function step(elapsed: number) {
    exec.set(seconds, elapsed);
    gpu.submit(exec);
    // The step must reach the queue before the renderer's commands do.
    gpu.flush();
  }
  return step;
}
