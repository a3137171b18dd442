// Smoothed-particle hydrodynamics in a unit box. Each step sorts the particles into cells as wide as their reach.
import { grouped, times } from '../../harness/data.js';
import { floats, iterate, sumOf, tabulate } from '../arrays.js';

const FLUID = { stiffness: 2, viscosity: 5 };
const DT = 0.004;
const GRAVITY = -9.8;

const GRID = `
  override SIDE: i32;

  fn cell_of(place: vec3f) -> vec3i { return clamp(vec3i(place * f32(SIDE)), vec3i(0), vec3i(SIDE - 1)); }
  fn number_of(cell: vec3i) -> i32 { return (cell.z * SIDE + cell.y) * SIDE + cell.x; }`;

/** Runs `body` for each particle `j` within reach of `place`. `closeness` falls from one to zero with distance. */
const forEachNeighbour = (body) => `
    let low = max(cell_of(place) - 1, vec3i(0));
    let high = min(cell_of(place) + 1, vec3i(SIDE - 1));
    for (var z = low.z; z <= high.z; z++) {
      for (var y = low.y; y <= high.y; y++) {
        for (var x = low.x; x <= high.x; x++) {
          let cell = number_of(vec3i(x, y, z));
          for (var slot = ends[cell] - counts[cell]; slot < ends[cell]; slot++) {
            let j = order[slot];
            let offset = (place - positions[j].xyz) * f32(SIDE);
            let closeness = 1 - dot(offset, offset);
            if (closeness > 0) { ${body} }
          }
        }
      }
    }`;

const COUNT = `${GRID}
  @kernel fn count(@index i: u32, positions: array<vec4f>, counts: array<atomic<u32>>, ranks: array<u32>) {
    ranks[i] = atomicAdd(&counts[number_of(cell_of(positions[i].xyz))], 1u);
  }`;

const SCATTER = `${GRID}
  @kernel fn scatter(@index i: u32, positions: array<vec4f>, ends: array<u32>, ranks: array<u32>, order: array<u32>) {
    order[ends[number_of(cell_of(positions[i].xyz))] - 1 - ranks[i]] = i;
  }`;

const WEIGH = `${GRID}
  @kernel fn weigh(@index i: u32, positions: array<vec4f>, counts: array<u32>, ends: array<u32>, order: array<u32>,
                   densities: array<f32>) {
    let place = positions[i].xyz;
    var density = 0.0;
    ${forEachNeighbour('density += closeness * closeness * closeness;')}
    densities[i] = density;
  }`;

const PUSH = `${GRID}
  @kernel fn push(@index i: u32, stiffness: f32, viscosity: f32, positions: array<vec4f>, velocities: array<vec4f>,
                  counts: array<u32>, ends: array<u32>, order: array<u32>, densities: array<f32>, forces: array<vec4f>) {
    let place = positions[i].xyz;
    var force = vec3f(0);
    ${forEachNeighbour(`
      let pressure = stiffness * (densities[i] + densities[j]);
      let drag = viscosity * (velocities[j].xyz - velocities[i].xyz);
      force += (pressure * offset + drag) * closeness * closeness / densities[j];`)}
    forces[i] = vec4f(force, 0);
  }`;

const ADVANCE = `
  @kernel fn advance(@index i: u32, dt: f32, forces: array<vec4f>, positions: array<vec4f>, velocities: array<vec4f>) {
    velocities[i] += dt * (forces[i] + vec4f(0, ${GRAVITY}, 0, 0));
    positions[i] = saturate(positions[i] + dt * velocities[i]);
  }`;

export const particles = {
  name: 'particles',
  sizes: { full: { count: 200_000, side: 36, steps: 4 }, smoke: { count: 150, side: 4, steps: 2 } },
  work: ({ count, side, steps }) =>
    `${steps} steps of a fluid of ${grouped(count)} particles, in ${side}³ cells`,
  inputs: ({ count }) => ({
    positions: floats([4, count], 1, 0, 1),
    velocities: floats([4, count], 2, -0.2, 0.2),
  }),

  async build({ kernel, buffer, temp, copy, fill, scan }, { count, side, steps }, inputs) {
    const sources = [COUNT, SCATTER, WEIGH, PUSH, ADVANCE];
    const [countCells, scatter, weigh, push, advance] = await Promise.all(sources.map(kernel));
    const positions = buffer('vec4f', count);
    const velocities = buffer('vec4f', count);
    const counts = temp('u32', side ** 3);
    const ends = temp('u32', side ** 3);
    const ranks = temp('u32', count);
    const order = temp('u32', count);
    const densities = temp('f32', count);
    const forces = temp('vec4f', count);
    const launch = { range: count, constants: { SIDE: side } };
    const step = [
      fill(counts, 0),
      countCells({ positions, counts, ranks }, launch),
      scan('add', counts, ends),
      scatter({ positions, ends, ranks, order }, launch),
      weigh({ positions, counts, ends, order, densities }, launch),
      push({ ...FLUID, positions, velocities, counts, ends, order, densities, forces }, launch),
      advance({ dt: DT, forces, positions, velocities }, { range: count }),
    ];
    // Every run starts afresh, as the work depends on how the particles lie.
    const commands = [
      copy(buffer(inputs.positions, { type: 'vec4f' }), positions),
      copy(buffer(inputs.velocities, { type: 'vec4f' }), velocities),
      times(steps, () => step),
    ];
    return { commands, outputs: { positions, velocities } };
  },

  onCpu({ count, side, steps }, inputs) {
    function step({ positions, velocities }) {
      const offset = (i, j, axis) => side * (positions[4 * i + axis] - positions[4 * j + axis]);
      const closeness = (i, j) => Math.max(0, 1 - sumOf(3, (axis) => offset(i, j, axis) ** 2));
      const densities = tabulate(count, (i) => sumOf(count, (j) => closeness(i, j) ** 3));
      const force = (axis, i) =>
        sumOf(count, (j) => {
          const pressure = FLUID.stiffness * (densities[i] + densities[j]);
          const drag = FLUID.viscosity * (velocities[4 * j + axis] - velocities[4 * i + axis]);
          return ((pressure * offset(i, j, axis) + drag) * closeness(i, j) ** 2) / densities[j];
        });
      const acceleration = (axis, i) => (axis < 3 ? force(axis, i) : 0) + (axis === 1 ? GRAVITY : 0);
      const faster = tabulate([4, count], (axis, i) => velocities[4 * i + axis] + DT * acceleration(axis, i));
      const moved = faster.map((speed, k) => Math.min(Math.max(positions[k] + DT * speed, 0), 1));
      return { positions: moved, velocities: faster };
    }
    return iterate(steps, inputs, step);
  },
};
