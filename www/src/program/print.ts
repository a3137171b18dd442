import { NAME } from '../document/schema.js';
import { Call, GraphOf, MethodCall, Reference, type Addition, type Expression } from './expression.js';

/** A user's text only ever becomes a string literal. Sources keep their lines. */
function quote(text: string): string {
  if (!text.includes('\n') || text.includes('\r')) return JSON.stringify(text);
  return `\`${text.replace(/[\\`$]/g, '\\$&')}\``;
}

export function identifier(name: string): string {
  if (!NAME.test(name)) throw new Error(`${JSON.stringify(name)} is not a name.`);
  return name;
}

function commandOf(addition: Addition): Expression {
  try {
    return addition.command();
  } catch (cause) {
    throw new Error(
      `The node '${addition.options.label ?? addition.id}' is unfinished. ${(cause as Error).message}`,
      { cause },
    );
  }
}

/** Writes expressions as TypeScript. Graphs need statements, which gather in `lines`. */
export class Printer {
  readonly lines: string[] = [];
  /** The first name of every path used. */
  readonly roots = new Set<string>();
  #variables = 0;

  print(expression: Expression): string {
    if (typeof expression === 'string') return quote(expression);
    if (typeof expression === 'bigint') return `${expression}n`;
    if (typeof expression !== 'object') return Object.is(expression, -0) ? '-0' : `${expression as number}`;
    if (Array.isArray(expression)) return `[${this.#list(expression)}]`;
    if (expression instanceof Reference) return this.#path(expression.path);
    if (expression instanceof Call) return `${this.#path(expression.path)}(${this.#list(expression.args)})`;
    if (expression instanceof MethodCall)
      return `${this.print(expression.receiver)}.${expression.method}(${this.#list(expression.args)})`;
    if (expression instanceof GraphOf) {
      const graph = `body${++this.#variables}`;
      this.lines.push(`const ${graph} = gpu.graph();`);
      this.populate(graph, expression);
      return graph;
    }
    const members = Object.entries(expression!).map(
      ([name, value]) => `${identifier(name)}: ${this.print(value)}`,
    );
    return members.length > 0 ? `{ ${members.join(', ')} }` : '{}';
  }

  populate(graph: string, { nodes, edges }: GraphOf): void {
    const variables = new Map([...new Set(edges.flat())].map((id) => [id, `node${++this.#variables}`]));
    for (const addition of nodes) {
      const { id, options } = addition;
      const adding = `${graph}.add(${this.#list([commandOf(addition), ...(options.label ? [options] : [])])});`;
      this.lines.push(variables.has(id) ? `const ${variables.get(id)} = ${adding}` : adding);
    }
    for (const [from, to] of edges)
      this.lines.push(`${graph}.addEdge(${variables.get(from)}, ${variables.get(to)});`);
  }

  #list(items: readonly Expression[]): string {
    return items.map((item) => this.print(item)).join(', ');
  }

  #path(path: readonly string[]): string {
    this.roots.add(path[0]);
    return path.map(identifier).join('.');
  }
}
