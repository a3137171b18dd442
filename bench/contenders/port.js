// Ports a 2-D kernel to plain WGSL as one would by hand, so that both contenders run the very same body:
// parameters become bindings, the range a constant, and `x[p]` a linear index. It adds no bounds checks.

import { compileAll } from '../shared/kernels.js';

const KERNEL = /^(?<declarations>[^@]*)@kernel fn \w+\((?<parameters>[^)]*)\) \{(?<body>.*)\}\s*$/s;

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
    const access = String.raw`\b${name}\[([^\]]+)\]`;
    const isWritten = new RegExp(`${access} [-+*]?= `).test(body);
    parts[isWritten ? 'writes' : 'reads'][name] = element;
    parts.body = parts.body.replace(new RegExp(access, 'g'), `${name}[at($1)]`);
  }
  return webgpu.kernel({ ...parts, range, declarations: `const n = vec2i(${range}); ${declarations}` });
}

/** Ports kernels by name. Each must call its `@index` p and its `@range` n, and index its buffers by vectors. */
export const portedKernels = (webgpu, range, sources) =>
  compileAll(sources, (source) => port(webgpu, range, source));
