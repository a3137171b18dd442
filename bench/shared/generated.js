// Inputs that are made on the GPU, because they are too large to upload for each contender.
// An input has a `length`, the `types` of its buffers by name, and a `body` that writes element `i` of each.
import { kernelSource } from '../contenders/port.js';

export const HASH = `
  fn hash(i: u32) -> u32 {
    let a = (i + 1u) * 0x9e3779b1u;
    let b = (a ^ (a >> 15u)) * 0x85ebca6bu;
    return b ^ (b >> 13u);
  }`;

/** What `hash` gives in a body. */
export function hash(i) {
  const a = Math.imul(i + 1, 0x9e3779b1);
  const b = Math.imul(a ^ (a >>> 15), 0x85ebca6b);
  return (b ^ (b >>> 13)) >>> 0;
}

const kernelOf = ({ length, types, body }) => ({ writes: types, range: [length], declarations: HASH, body });

/** The command that writes the input. */
export const generate = async (gpu, input, buffers) =>
  (await gpu.kernel(kernelSource(kernelOf(input))))(buffers, { range: input.length });

/** The same as a hand-written dispatch. */
export const generateByHand = async (webgpu, input, buffers) =>
  (await webgpu.kernel(kernelOf(input)))(buffers);
