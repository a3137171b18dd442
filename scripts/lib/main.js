/** A failure whose message says all that the user needs, so it prints without a stack. */
export class ScriptError extends Error {}

/** Runs a script's body. It fails by throwing or by returning false. */
export async function main(body) {
  try {
    if ((await body()) === false) process.exitCode = 1;
  } catch (error) {
    const explained = error instanceof ScriptError || error.code?.startsWith?.('ERR_PARSE_ARGS');
    console.error(explained ? error.message : error);
    process.exitCode = 1;
  }
}

/** Progress goes to stderr, which leaves stdout to `npm pack` and to results. */
export const announce = (message) => console.error(`> ${message}`);
