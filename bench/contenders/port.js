// Ports kernels between kernelgraph's language and plain WGSL, so that both contenders run the very same body.
import { mapValuesAsync } from '../harness/data.js';

const KERNEL = /^(?<declarations>[^@]*)@kernel fn \w+\((?<parameters>[^)]*)\) \{(?<body>.*)\}\s*$/s;

export const indexType = (range) => ['u32', 'vec2i', 'vec3i'][range.length - 1];

/** The kernelgraph kernel for what `WebGpu.kernel` takes. Its body may also use the range, as `n`. */
export function kernelSource({
  uniforms = {},
  reads,
  writes,
  range,
  declarations = '',
  parameters = [],
  body,
}) {
  const signature = [
    `@index ${range.length === 1 ? 'i' : 'p'}: ${indexType(range)}`,
    ...(/\bn\b/.test(body) ? [`@range n: ${indexType(range)}`] : []),
    ...Object.entries(uniforms).map(([name, type]) => `${name}: ${type}`),
    ...Object.entries({ ...reads, ...writes }).map(([name, type]) => `${name}: array<${type}>`),
    ...parameters,
  ];
  return `${declarations} @kernel fn ported(${signature.join(', ')}) { ${body} }`;
}

/** Makes each index into the buffers `names` a linear one. */
export const withLinearIndices = (body, names) =>
  body.replace(new RegExp(String.raw`\b(${names.join('|')})\[([^\]]+)\]`, 'g'), '$1[at($2)]');

/** As one would by hand: parameters become bindings, the range a constant, and `x[p]` a linear index, unchecked. */
function port(webgpu, range, source) {
  const { declarations, parameters, body } = source.match(KERNEL).groups;
  const parts = { uniforms: {}, reads: {}, writes: {}, body };
  for (const [, attribute, name, element, type] of parameters.matchAll(
    /(@\w+ )?(\w+): (?:array<(\w+)>|(\w+))/g,
  )) {
    if (attribute) continue;
    if (!element) {
      parts.uniforms[name] = type;
      continue;
    }
    const isWritten = new RegExp(String.raw`\b${name}\[[^\]]+\] [-+*]?= `).test(body);
    parts[isWritten ? 'writes' : 'reads'][name] = element;
    parts.body = withLinearIndices(parts.body, [name]);
  }
  return webgpu.kernel({ ...parts, range, declarations: `const n = vec2i(${range}); ${declarations}` });
}

/** Ports kernels by name. Each must call its `@index` p and its `@range` n, and index its buffers by vectors. */
export const portedKernels = (webgpu, range, sources) =>
  mapValuesAsync(sources, (source) => port(webgpu, range, source));
