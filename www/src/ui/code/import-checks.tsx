import { setImported } from '../../document/definition-edits.js';
import { withImports } from '../../document/imports.js';
import { named } from '../../document/lookup.js';
import type { DocKernel } from '../../document/schema.js';
import { edit, useEditor } from '../../state/editor.js';
import { Check } from '../fields.js';

/** A box for each module that the source can import without closing a cycle. */
export function ImportChecks({ kernel: { name, imports = [] } }: { kernel: DocKernel }) {
  const kernels = useEditor((state) => state.doc.kernels);
  const modules = kernels.filter(
    (other) => other.type === 'module' && !withImports(kernels, [other.name]).has(name),
  );
  if (modules.length === 0) return null;
  return (
    <div className="imports" role="group" aria-label="Imports">
      <span>Imports</span>
      {modules.map(({ name: module }) => (
        <Check
          key={module}
          label={module}
          checked={imports.includes(module)}
          onChange={(isImported) =>
            edit((draft) => setImported(named(draft.kernels, name)!, module, isImported))
          }
        />
      ))}
    </div>
  );
}
