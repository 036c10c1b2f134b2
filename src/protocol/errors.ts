/** Failures that a user can act on. */

export type ErrorCode =
  | 'cancelled'
  | 'bad-input'
  | 'no-folder'
  | 'models-missing'
  | 'network'
  | 'damaged'
  | 'disk-full'
  | 'unsupported'
  | 'engine-died';

/** Its message is shown as it is: it names the cause and says what to do. */
export class FootnoteError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
