import { COMMAND_TYPES } from '../document/commands.js';
import { inImportOrder } from '../document/imports.js';
import type { Doc, DocKernel } from '../document/schema.js';
import {
  describeBuffer,
  describeGraph,
  describeKernel,
  describeParam,
  describeSampler,
  describeTexture,
  moduleVariable,
  TEXTURE_USAGE,
} from './describe.js';
import pixelsSource from './pixels.ts?raw';
import { identifier, Printer } from './print.js';

const USAGE = `// Made by the kernelgraph playground. After \`npm install kernelgraph\`:
//
//   const { run, buffers, params, executable } = await create();
//   await run();`;

const USAGE_FLAGS = `// COPY_SRC | COPY_DST | TEXTURE_BINDING | STORAGE_BINDING
const TEXTURE_USAGE = ${TEXTURE_USAGE};`;

/** A TypeScript module that does what the playground does with this document. */
export function exportModule(doc: Doc): string {
  const printer = new Printer();
  const { lines, roots } = printer;
  const tables: string[] = [];
  const declare = <T extends { name: string }>(
    table: string,
    items: T[],
    write: (item: T) => string,
  ): void => {
    const members = items.map((item) => `  ${identifier(item.name)}: ${write(item)},`);
    lines.push(...(items.length > 0 ? [`const ${table} = {`, ...members, '};'] : [`const ${table} = {};`]));
    tables.push(table);
  };
  const compile = (kernel: DocKernel): string => `await ${printer.print(describeKernel(kernel))}`;
  const variableOf = ({ name }: DocKernel): string => identifier(moduleVariable(name));
  const isModule = ({ type }: DocKernel): boolean => type === 'module';

  lines.push('const gpu = runtime ?? (await init());', 'const graph = gpu.graph();');
  for (const module of inImportOrder(doc.kernels).filter(isModule))
    lines.push(`const ${variableOf(module)} = ${compile(module)};`);
  declare('kernels', doc.kernels, (kernel) => (isModule(kernel) ? variableOf(kernel) : compile(kernel)));
  declare('buffers', doc.buffers, (buffer) => printer.print(describeBuffer(doc, buffer)));
  if (doc.textures?.length)
    declare('textures', doc.textures, (texture) => printer.print(describeTexture(doc, texture)));
  if (doc.samplers?.length)
    declare('samplers', doc.samplers, (sampler) => printer.print(describeSampler(sampler)));
  declare('params', doc.params, (param) => printer.print(describeParam(param)));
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
    `return { gpu, ${tables.join(', ')}, graph, executable, run: () => gpu.submit(executable).done };`,
  );

  const imports = [...COMMAND_TYPES, 'accumulate'].filter((name) => roots.has(name));
  return [
    USAGE,
    `import { ${['init', ...imports, 'type Runtime'].join(', ')} } from "kernelgraph";`,
    `export const title = ${printer.print(doc.title)};`,
    ...(roots.has('TEXTURE_USAGE') ? [USAGE_FLAGS] : []),
    `export async function create(runtime?: Runtime) {\n${lines.map((line) => line && `  ${line}`).join('\n')}\n}`,
    ...(roots.has('pixels') ? [pixelsSource.slice(0, pixelsSource.indexOf('export')).trim()] : []),
  ]
    .join('\n\n')
    .concat('\n');
}
