export interface Problem {
  readonly about: 'kernel' | 'buffer' | 'param' | 'node' | 'graph';
  /** A definition's name, or a node's id. */
  readonly name: string;
  readonly message: string;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const problemWith = (
  problems: readonly Problem[],
  about: Problem['about'],
  name: string,
): string | undefined =>
  problems.find((problem) => problem.about === about && problem.name === name)?.message;

/** The source line that a compile error names, from 1. */
export function lineOf(message: string): number | undefined {
  const line = /\bline (\d+)/.exec(message)?.[1];
  return line === undefined ? undefined : Number(line);
}
