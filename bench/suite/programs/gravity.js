import { grouped } from '../../harness/data.js';
import { floats, sumOf, tabulate } from '../arrays.js';

const SOFTENING = 0.01;

// A body is its place and then its mass.
const GRAVITY = `
  fn pull(place: vec3f, other: vec4f) -> vec3f {
    let offset = other.xyz - place;
    let inverse = inverseSqrt(dot(offset, offset) + ${SOFTENING});
    return offset * (other.w * inverse * inverse * inverse);
  }

  @kernel fn gravity(@index i: u32, bodies: array<vec4f>, accelerations: array<vec4f>) {
    let place = bodies[i].xyz;
    var total = vec3f(0);
    for (var j = 0u; j < arrayLength(&bodies); j++) {
      total += pull(place, bodies[j]);
    }
    accelerations[i] = vec4f(total, 0);
  }`;

export const gravity = {
  name: 'gravity',
  target: 3,
  sizes: { full: { count: 16384 }, smoke: { count: 101 } },
  work: ({ count }) => `all-pairs gravity among ${grouped(count)} bodies`,
  inputs: ({ count }) => ({ bodies: floats([4, count], 1, 0, 1) }),

  async build({ kernel, buffer }, { count }, inputs) {
    const attract = await kernel(GRAVITY);
    const bodies = buffer(inputs.bodies, { type: 'vec4f' });
    const accelerations = buffer('vec4f', count);
    return { commands: [attract({ bodies, accelerations }, { range: bodies })], outputs: { accelerations } };
  },

  onCpu({ count }, { bodies }) {
    const offset = (i, j, axis) => bodies[4 * j + axis] - bodies[4 * i + axis];
    const strength = (i, j) =>
      bodies[4 * j + 3] / (sumOf(3, (axis) => offset(i, j, axis) ** 2) + SOFTENING) ** 1.5;
    const along = (axis, i) => (axis < 3 ? sumOf(count, (j) => offset(i, j, axis) * strength(i, j)) : 0);
    return { accelerations: tabulate([4, count], along) };
  },
};
