// After Rodinia's lavaMD: the forces among charges in neighbouring boxes.
import { floats, sumOf, tabulate } from '../arrays.js';

const DECAY = 0.5;

// A particle is its place and then its charge. A result is a force and then a potential.
const INTERACT = `
  override SIDE: i32;
  override PER_BOX: i32;

  @kernel fn interact(@index i: i32, decay: f32, particles: array<vec4f>, results: array<vec4f>) {
    let own_box = i / PER_BOX;
    let home = vec3i(own_box % SIDE, own_box / SIDE % SIDE, own_box / (SIDE * SIDE));
    let place = particles[i].xyz;
    var force = vec3f(0);
    var potential = 0.0;
    for (var k = 0; k < 27; k++) {
      let near = home + vec3i(k % 3, k / 3 % 3, k / 9) - 1;
      if (any(near < vec3i(0)) || any(near >= vec3i(SIDE))) { continue; }
      let first = ((near.z * SIDE + near.y) * SIDE + near.x) * PER_BOX;
      for (var j = 0; j < PER_BOX; j++) {
        let other = particles[first + j];
        let offset = place - other.xyz;
        let strength = other.w * exp(-decay * dot(offset, offset));
        potential += strength;
        force += 2 * strength * offset;
      }
    }
    results[i] = vec4f(force, potential);
  }`;

const boxOf = ({ side, perBox }, particle, axis) => Math.floor(particle / perBox / side ** axis) % side;

export const lavaMd = {
  name: 'lava-md',
  sizes: { full: { side: 10, perBox: 100 }, smoke: { side: 3, perBox: 5 } },
  work: ({ side, perBox }) => `the forces among ${side}³ boxes of ${perBox} charges, from neighbouring boxes`,

  inputs(sizes) {
    const noise = floats([4, sizes.perBox * sizes.side ** 3], 1, 0, 1);
    const placed = (value, i) => (i % 4 < 3 ? value + boxOf(sizes, Math.floor(i / 4), i % 4) : value - 0.5);
    return { particles: noise.map(placed) };
  },

  async build({ kernel, buffer }, { side, perBox }, inputs) {
    const interact = await kernel(INTERACT);
    const particles = buffer(inputs.particles, { type: 'vec4f' });
    const results = buffer('vec4f', particles.length);
    const launch = { range: particles, constants: { SIDE: side, PER_BOX: perBox } };
    return { commands: [interact({ decay: DECAY, particles, results }, launch)], outputs: { results } };
  },

  onCpu(sizes, { particles }) {
    const count = particles.length / 4;
    const offset = (i, j, axis) => particles[4 * i + axis] - particles[4 * j + axis];
    function term(part, i, j) {
      if ([0, 1, 2].some((axis) => Math.abs(boxOf(sizes, i, axis) - boxOf(sizes, j, axis)) > 1)) return 0;
      const strength = particles[4 * j + 3] * Math.exp(-DECAY * sumOf(3, (axis) => offset(i, j, axis) ** 2));
      return part < 3 ? 2 * strength * offset(i, j, part) : strength;
    }
    return { results: tabulate([4, count], (part, i) => sumOf(count, (j) => term(part, i, j))) };
  },
};
