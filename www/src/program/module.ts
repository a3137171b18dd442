import { COMMAND_TYPES } from '../document/commands.js';
import type { Doc } from '../document/schema.js';
import { describeBuffer, describeGraph, describeKernel, describeParam } from './describe.js';
import type { Call } from './expression.js';
import pixelsSource from './pixels.ts?raw';
import { identifier, Printer } from './print.js';

const USAGE = `// Made by the kernelgraph playground. After \`npm install kernelgraph\`:
//
//   const { run, buffers, params, executable } = await create();
//   await run();`;

/** A TypeScript module that does what the playground does with this document. */
export function exportModule(doc: Doc): string {
  const printer = new Printer();
  const { lines, roots } = printer;
  const declare = <T extends { name: string }>(
    table: string,
    items: T[],
    describe: (item: T) => Call,
  ): void => {
    const wait = table === 'kernels' ? 'await ' : '';
    const members = items.map(
      (item) => `  ${identifier(item.name)}: ${wait}${printer.print(describe(item))},`,
    );
    lines.push(...(items.length > 0 ? [`const ${table} = {`, ...members, '};'] : [`const ${table} = {};`]));
  };

  lines.push('const gpu = runtime ?? (await init());', 'const graph = gpu.graph();');
  declare('kernels', doc.kernels, describeKernel);
  declare('buffers', doc.buffers, (buffer) => describeBuffer(doc, buffer));
  declare('params', doc.params, describeParam);
  if (doc.setup.length > 0) {
    lines.push('', 'const setup = gpu.graph();');
    printer.populate('setup', describeGraph(doc, doc.setup));
    lines.push('await gpu.submit(setup).done;');
  }
  lines.push('');
  printer.populate('graph', describeGraph(doc, doc.graph));
  lines.push(
    'const executable = await graph.finalize();',
    '',
    'return { gpu, kernels, buffers, params, graph, executable, run: () => gpu.submit(executable).done };',
  );

  const imports = [...COMMAND_TYPES, 'accumulate'].filter((name) => roots.has(name));
  return [
    USAGE,
    `import { ${['init', ...imports, 'type Runtime'].join(', ')} } from "kernelgraph";`,
    `export const title = ${printer.print(doc.title)};`,
    `export async function create(runtime?: Runtime) {\n${lines.map((line) => line && `  ${line}`).join('\n')}\n}`,
    ...(roots.has('pixels') ? [pixelsSource.slice(0, pixelsSource.indexOf('export')).trim()] : []),
  ]
    .join('\n\n')
    .concat('\n');
}
