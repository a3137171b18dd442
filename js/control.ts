import { Param, putBuiltinCall, type BufferArgument } from './call.js';
import { checkNoSurplus, list, natural, options } from './check.js';
import { begin, operation, USE_AN_ARRAY, withBodies, type Command, type Operation } from './command.js';
import { Tag } from './wasm/kernelgraph.js';

/** Read once, on entry. The GPU decides on a buffer, with no read-back; the host decides on a param. */
export type Flag = BufferArgument<'u32'> | Param;

export interface LoopOptions {
  /** Tested before each pass. */
  while: Flag;
  /** The most passes. All of them are encoded, so keep it near what is needed. */
  max: number;
  /** Gets the number of passes made. */
  count?: BufferArgument<'u32'>;
}

function control(
  tag: Tag,
  iterations: number,
  args: readonly unknown[],
  bodies: readonly unknown[],
  named?: object,
): Operation {
  const written = begin(tag);
  written.wire.push(iterations);
  return operation(withBodies(putBuiltinCall(written, tag, args, named), bodies));
}

/** Runs the body `count` times. */
export function repeat(count: number | Param, body: Command, ...surplus: []): Operation {
  checkNoSurplus('repeat(count, body)', surplus, USE_AN_ARRAY);
  if (count instanceof Param) return control(Tag.Repeat, 1, [], [body], { count });
  return control(Tag.Repeat, natural('count', count, 'argument'), [], [body]);
}

/** Runs the body if the flag is not zero, and else `otherwise`. */
export function when(flag: Flag, body: Command, otherwise?: Command, ...surplus: []): Operation {
  checkNoSurplus('when(flag, body, otherwise?)', surplus, USE_AN_ARRAY);
  return control(Tag.When, 0, [flag], otherwise === undefined ? [body] : [body, otherwise]);
}

/** Runs the body while the flag is not zero, at most `max` times. */
export function loop(loopOptions: LoopOptions, body: Command, ...surplus: []): Operation {
  checkNoSurplus('loop(options, body)', surplus, USE_AN_ARRAY);
  const { while: flag, max, count } = options(loopOptions, 'while', 'max', 'count');
  return control(Tag.Loop, natural('max', max, 'argument'), count === undefined ? [flag] : [flag, count], [
    body,
  ]);
}

/** Runs the body that the selector numbers, or none if it is out of range. */
export function choose(selector: Flag, bodies: readonly Command[], ...surplus: []): Operation {
  checkNoSurplus('choose(selector, bodies)', surplus, 'put all the bodies in one array');
  return control(Tag.Choose, 0, [selector], list('the bodies', bodies));
}
