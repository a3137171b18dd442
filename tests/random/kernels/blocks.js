import { blend, expression, keepable, leaf } from './expressions.js';
import { assign } from './syntax.js';

const DEEPEST = 2;

export const canNest = (scope) => scope.depth < DEEPEST;

export const storesOf = (scope) => scope.ports.filter(({ store }) => store);

/** Makes the function's total depend on these nodes. */
export const gather = (scope, nodes) =>
  assign(scope.total, '=', blend(scope, [scope.total, ...nodes], scope.total.type));

/** A store to any of the function's outputs, or else to its total. */
export function anyStore(scope, ingredients = [expression(scope, 'i32')]) {
  const stores = storesOf(scope);
  return stores.length > 0 ? scope.random.pick(stores).store(scope, ingredients) : gather(scope, ingredients);
}

export const statements = (scope, least, most) =>
  scope.random.several(least, most, () => scope.choose(scope.makers) ?? []);

/** Runs `make`, and gives its statements with the variables that they declare. */
export function withDeclared(scope, make) {
  const before = new Set(scope.variables);
  const made = make();
  return [made, scope.variables.filter((variable) => !before.has(variable)).map(({ node }) => node)];
}

/** The body of a block, which always does something that shows. `scope` is the block's own. */
export function body(scope, make = () => statements(scope, 0, 2)) {
  const [made, declared] = withDeclared(scope, make);
  if (declared.length > 0) return [...made, gather(scope, declared)];
  if (made.length > 0) return made;
  return [scope.random.chance(0.4) ? anyStore(scope) : gather(scope, [leaf(scope)])];
}

/** Declares the function's total. */
export function startTotal(scope) {
  const type = scope.random.pick(['i32', 'u32']);
  const [total, declaration] = scope.declare('var', type, keepable(scope, type), { name: 's' });
  scope.total = total;
  return declaration;
}
