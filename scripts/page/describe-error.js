/** An error in full, with its causes. Firefox's stacks lack the message, and Chromium's begin with it. */
export function describeError(error) {
  if (!(error instanceof Error)) return String(error?.message ?? error);
  const frames = (error.stack ?? '')
    .split('\n')
    .filter((line) => /:\d+:\d+\)?$|wasm-function/.test(line))
    .map((line) => `  ${line.trim()}`);
  const cause = error.cause === undefined ? [] : [`Caused by ${describeError(error.cause)}`];
  const code = typeof error.code === 'string' ? ` [${error.code}]` : '';
  return [`${error.name}${code}: ${error.message}`, ...frames, ...cause].join('\n');
}
