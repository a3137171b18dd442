/** The stable kinds of error. docs/errors.md says what each means. */
export type ErrorCode =
  | 'no-webgpu'
  | 'load'
  | 'compile'
  | 'argument'
  | 'type'
  | 'range'
  | 'limit'
  | 'feature'
  | 'cycle'
  | 'update'
  | 'recording'
  | 'disposed'
  | 'foreign'
  | 'device-lost'
  | 'gpu'
  | 'host-task';

/** Every error of the package. The message names the cause and the mend. */
export class KernelGraphError extends Error {
  override readonly name = 'KernelGraphError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    cause?: unknown,
  ) {
    super(message, cause === undefined ? undefined : { cause });
  }
}
