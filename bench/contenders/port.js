// Ports a 2-D kernel to plain WGSL as one would by hand, so that both contenders run the very same body:
// parameters become bindings, the range a constant, and `x[p]` a linear index. It adds no bounds checks.

import { compileAll } from '../shared/kernels.js';

const KERNEL = /^(?<declarations>[^@]*)@kernel fn \w+\((?<parameters>[^)]*)\) \{(?<body>.*)\}\s*$/s;

/** Makes each index into the buffers `names` a linear one. */
export const withLinearIndices = (body, names) =>
  body.replace(new RegExp(String.raw`\b(${names.join('|')})\[([^\]]+)\]`, 'g'), '$1[at($2)]');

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
  compileAll(sources, (source) => port(webgpu, range, source));
