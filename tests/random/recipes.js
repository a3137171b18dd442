// Stored tuning that asks the planner for whatever it may grant.
import { Random } from './random.js';

const PRESETS = ['large-gpu', 'large-gpu', 'large-gpu', 'small-gpu', 'software'];
const OPTIONAL_PASSES = ['fuse', 'serial', 'tile', 'rows', 'fold', 'merge'];
const STEPS = 48;

// For each kind of decision, about how many candidates it has.
const CANDIDATES = {
  chunks: 4,
  loops: 25,
  reduction: 4,
  'reducing-workgroups': 4,
  tile: 16,
  rows: 9,
  rename: 2,
  recompute: 2,
  'workgroup-size': 5,
  'unsure-workgroups': 2,
  'adjacent-items': 4,
  'workgroup-shape': 5,
  'fastest-axis': 3,
  rounds: 4,
  schedule: 8,
};
const OPERANDS = { chunks: [0, 1], loops: [undefined, 0, 1], reduction: [1, 2, 3, 4, 5] };
OPERANDS['reducing-workgroups'] = OPERANDS.reduction;

function choicesAt(step, random) {
  return Object.entries(CANDIDATES).flatMap(([decision, count]) =>
    (OPERANDS[decision] ?? [undefined])
      .filter(() => random.chance(0.7))
      .map((operand) => ({ step, operand, decision, candidate: random.between(0, count - 1) })),
  );
}

function recipeFor({ graph }) {
  const random = new Random(graph);
  return {
    graph,
    preset: random.pick(PRESETS),
    without: OPTIONAL_PASSES.filter(() => random.chance(0.15)),
    choices: random.several(STEPS, STEPS, (step) => choicesAt(step, random)),
  };
}

/** Gives each of the stored `graphs` a recipe, which its fingerprint seeds. */
export const withRandomRecipes = (graphs) => graphs.map(recipeFor);
