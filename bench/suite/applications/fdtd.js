// Maxwell's equations on Yee's grid, in a metal box with a lossy filling and a point source.
import { times } from '../../harness/data.js';
import { floats, isOnEdge, iterate, lengthOf, tabulate } from '../arrays.js';

const COURANT = 0.5;
const RETAINED = 0.999;

const AXES = `
  const X = vec3i(1, 0, 0);
  const Y = vec3i(0, 1, 0);
  const Z = vec3i(0, 0, 1);`;

const FIELDS =
  'ex: array<f32>, ey: array<f32>, ez: array<f32>, hx: array<f32>, hy: array<f32>, hz: array<f32>';

const MAGNETIC = `${AXES}
  @kernel fn magnetic(@index p: vec3i, @range size: vec3i, courant: f32, ${FIELDS}) {
    if (any(p == size - 1)) { return; }
    hx[p] -= courant * (ez[p + Y] - ez[p] - ey[p + Z] + ey[p]);
    hy[p] -= courant * (ex[p + Z] - ex[p] - ez[p + X] + ez[p]);
    hz[p] -= courant * (ey[p + X] - ey[p] - ex[p + Y] + ex[p]);
  }`;

const ELECTRIC = `${AXES}
  @kernel fn electric(@index p: vec3i, @range size: vec3i, courant: f32, retained: f32, permittivity: array<f32>,
                      ${FIELDS}) {
    if (any(p == vec3i(0)) || any(p == size - 1)) { return; }
    let gain = courant / permittivity[p];
    ex[p] = retained * ex[p] + gain * (hz[p] - hz[p - Y] - hy[p] + hy[p - Z]);
    ey[p] = retained * ey[p] + gain * (hx[p] - hx[p - Z] - hz[p] + hz[p - X]);
    ez[p] = retained * ez[p] + gain * (hy[p] - hy[p - X] - hx[p] + hx[p - Y]);
  }`;

const EXCITE = `
  @kernel fn excite(current: f32, ez: array<f32>) {
    ez[shape(&ez) / 2] += current;
  }`;

const currentAt = (step) => Math.cos(0.3 * step);

export const fdtd = {
  name: 'fdtd',
  sizes: { full: { shape: [150, 140, 130], steps: 20 }, smoke: { shape: [9, 7, 6], steps: 2 } },
  work: ({ shape, steps }) => `${steps} steps of Maxwell's equations in ${shape.join(' × ')}`,

  inputs({ shape }) {
    const noise = floats(shape, 1);
    const [width, height, depth] = shape;
    const isInside = (x, y, z) => x % (width - 1) > 0 && y % (height - 1) > 0 && z % (depth - 1) > 0;
    const start = (x, y, z) => (isInside(x, y, z) ? noise[(z * height + y) * width + x] : 0);
    return { ez: tabulate(shape, start, Float32Array), permittivity: floats(shape, 2, 1, 4) };
  },

  async build({ kernel, buffer }, { shape, steps }, inputs) {
    const [magnetic, electric, excite] = await Promise.all([MAGNETIC, ELECTRIC, EXCITE].map(kernel));
    const [ex, ey, hx, hy, hz] = times(5, () => buffer('f32', shape));
    const ez = buffer(inputs.ez, { shape });
    const permittivity = buffer(inputs.permittivity, { shape });
    const fields = { ex, ey, ez, hx, hy, hz };
    const step = (index) => [
      magnetic({ courant: COURANT, ...fields }, { range: shape }),
      electric({ courant: COURANT, retained: RETAINED, permittivity, ...fields }, { range: shape }),
      excite({ current: currentAt(index), ez }),
    ];
    return { commands: times(steps, step), outputs: { ex, ey, ez } };
  },

  onCpu({ shape, steps }, { ez, permittivity }) {
    const strides = [1, shape[0], shape[0] * shape[1]];
    const indexOf = (place) => place[0] + place[1] * strides[1] + place[2] * strides[2];
    // `side` is 1 for forward differences and -1 for backward ones.
    function curl(field, axis, i, side) {
      const slope = (component, along) =>
        side * (field[component][i + side * strides[along]] - field[component][i]);
      const [second, third] = [(axis + 1) % 3, (axis + 2) % 3];
      return slope(third, second) - slope(second, third);
    }
    const updated = (field, isFixed, valueAt) =>
      field.map((old, axis) =>
        tabulate(shape, (...place) => (isFixed(place) ? old[indexOf(place)] : valueAt(axis, indexOf(place)))),
      );
    const isLast = (place) => place.some((at, axis) => at === shape[axis] - 1);
    const isWall = (place) => isOnEdge(place, shape);
    function step(old, index) {
      const h = updated(old.h, isLast, (axis, i) => old.h[axis][i] - COURANT * curl(old.e, axis, i, 1));
      const e = updated(
        old.e,
        isWall,
        (axis, i) => RETAINED * old.e[axis][i] + (COURANT / permittivity[i]) * curl(h, axis, i, -1),
      );
      e[2][indexOf(shape.map((extent) => Math.floor(extent / 2)))] += currentAt(index);
      return { e, h };
    }
    const zero = new Float64Array(lengthOf(shape));
    const { e } = iterate(steps, { e: [zero, zero, ez], h: [zero, zero, zero] }, step);
    return { ex: e[0], ey: e[1], ez: e[2] };
  },
};
