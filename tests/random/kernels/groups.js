// Kernels whose items work together. Rounds of stores to workgroup memory and of loads from it alternate, with
// barriers between them, and an item stores only to its own cell or with one atomic operator.

import { gather, statements, withDeclared } from './blocks.js';
import { converted, integerType, leaf, variable } from './expressions.js';
import { atomicPort, plainPort } from './ports.js';
import { address, barrier, binary, call, declare, forLoop, index, named, step, unsigned } from './syntax.js';

export const LANE = { role: 'builtin', builtin: 'local_invocation_index', name: 'l', type: 'u32' };

const ATOMIC_CELLS = 3;

const lane = named(LANE.name, LANE.type);

const cellType = ({ random, draft }) =>
  random.pick(['i32', 'u32', 'f32', 'vec3i', draft.isShader ? 'Header' : 'u8']);

const anyCell = (node, cells) => (scope) =>
  index(node, binary(binary(lane, '+', converted(scope, variable(scope), 'u32')), '%', cells));

const cellPorts = (node, cells) => ({
  storing: plainPort(node, () => index(node, lane), { writes: true }),
  loading: plainPort(node, anyCell(node, cells), {}),
});

/** Each gives a port for the rounds that store and one for those that load, and the `parameter` if it needs one. */
export const SHARED_MEMORIES = {
  localParameter(scope, size) {
    if (scope.draft.isShader) return undefined;
    const parameter = { role: 'local', name: 'tile', type: cellType(scope), length: size };
    return { ...cellPorts(named(parameter.name, `array<${parameter.type}>`), size), parameter };
  },
  workgroupVariable(scope, size) {
    const type = scope.random.pick(['i32', 'f32', 'vec3i', 'Header']);
    return cellPorts(scope.draft.declareGlobal('var<workgroup>', `array<${type}, ${size}>`), size);
  },
  workgroupAtomics(scope) {
    const type = integerType(scope);
    const node = scope.draft.declareGlobal('var<workgroup>', `array<${type}, ${ATOMIC_CELLS}>`, undefined, {
      isAtomic: true,
    });
    const place = anyCell(node, ATOMIC_CELLS);
    return {
      storing: atomicPort(node, place, { operator: scope.random.pick(['add', 'max', 'xor']) }),
      loading: { node, load: (at) => call('atomicLoad', type, address(place(at))) },
    };
  },
};

/** A pointer into workgroup memory must not outlive its round, so a round's variables end in the total. */
function round(outer, port, use) {
  const scope = outer.inner({ depth: outer.depth, leave: undefined, ports: [...outer.ports, port] });
  const [made, declared] = withDeclared(scope, () => statements(scope, 0, 1));
  return [...made, use(scope, declared), barrier()];
}

function exchange(scope, { storing, loading }) {
  return [
    ...round(scope, storing, (inner, declared) =>
      storing.store(inner, [inner.total, leaf(inner), ...declared]),
    ),
    ...round(scope, loading, (inner, declared) => gather(inner, [loading.load(inner), ...declared])),
  ];
}

export const EXCHANGES = {
  barriersInTurn: (scope, memory) => scope.random.several(1, 2, () => exchange(scope, memory)),
  barriersInLoop(scope, memory) {
    const turn = named('turn', 'u32');
    const body = exchange(scope.inner({ passes: 2 }), memory);
    return [forLoop(declare('var', turn, unsigned(0)), binary(turn, '<', 2), step(turn, '++'), body)];
  },
};
