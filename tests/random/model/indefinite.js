/**
 * The program has no single right result, or takes too long to find it. The generator avoids such programs, and
 * the model's refusal is the proof. It also lets the shrinker try any change.
 */
export class Indefinite extends Error {}

export function demand(condition, reason) {
  if (!condition) throw new Indefinite(reason);
}

const FLOAT_STEP = 1 / 16;
// Two bits short of what an f32 holds, as a GPU may add in any order.
const FLOAT_LIMIT = 2 ** 22 * FLOAT_STEP;

/** The float, if no GPU could have rounded it. */
export function exact(float) {
  demand(Math.abs(float) <= FLOAT_LIMIT && Number.isInteger(float / FLOAT_STEP), 'a float may round');
  return float;
}
