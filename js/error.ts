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
  | 'host-task'
  | 'assert';

/** The place in a source that an error is about. */
interface SourceLocation {
  file: string;
  line: number;
  column: number;
}

/** Every error of the package. The message names the cause and the mend. */
export class KernelGraphError extends Error {
  override readonly name = 'KernelGraphError';
  /** The `name` of the source at fault, or else one like `'<kernel>'`. These three are set only if the error has a place. */
  readonly file: string | undefined;
  /** Counted from one. */
  readonly line: number | undefined;
  /** Counted from one, in UTF-16 code units. */
  readonly column: number | undefined;

  constructor(
    readonly code: ErrorCode,
    message: string,
    cause?: unknown,
    location?: SourceLocation,
  ) {
    super(message, cause === undefined ? undefined : { cause });
    this.file = location?.file;
    this.line = location?.line;
    this.column = location?.column;
  }
}
