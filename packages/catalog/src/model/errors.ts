export type ErrorCode =
  | 'invalid'
  | 'unauthorized'
  | 'forbidden'
  | 'not_found'
  | 'conflict'
  | 'repeated'
  | 'too_large'
  | 'rate_limited'
  | 'upstream'
  | 'unavailable'

/** What is wrong with one field of a request, for a form to show beside it. */
export interface FieldProblem {
  path: (string | number)[]
  /** It follows the field's name, as in "must be a rate". */
  problem: string
  /** In a conflict: what the field holds now. */
  current?: unknown
}

/** A failure whose message is fit to show to whoever asked. Any other error is a bug. */
export class ToolprismError extends Error {
  override readonly name = 'ToolprismError'
  readonly retryAfterSeconds: number | undefined
  readonly fields: FieldProblem[] | undefined

  constructor(
    readonly code: ErrorCode,
    message: string,
    options: ErrorOptions & { retryAfterSeconds?: number; fields?: FieldProblem[] | undefined } = {},
  ) {
    super(message, options)
    this.retryAfterSeconds = options.retryAfterSeconds
    this.fields = options.fields
  }
}

/** A problem with a document. The message has no subject: whoever shows it puts the document's name first. */
export class DocumentError extends ToolprismError {}

/** The tools of an edition are not all in the database. Mostly a clean-up has removed those of an old revision. */
export class MissingToolsError extends ToolprismError {
  constructor() {
    super('unavailable', 'The catalog has just changed. Try again.')
  }
}

/** A stored revision is damaged, or names tools that are not stored. */
export class UnreadableRevisionError extends ToolprismError {
  constructor(
    readonly revision: number,
    cause: string,
  ) {
    const advice =
      '"toolprism history" lists the revisions, and "toolprism rollback REVISION" returns to another.'
    super('unavailable', `Revision ${revision} of the catalog cannot be read: ${cause}. ${advice}`)
  }
}

/** For work that calls itself for each level of a document, and so runs out of stack on one that is very deep. */
export function refusingTooDeep<T>(work: () => T): T {
  try {
    return work()
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    throw new DocumentError('too_large', 'has a part that is nested too deep, or is too long.', {
      cause: error,
    })
  }
}

export function hasCode(error: unknown, code: ErrorCode): error is ToolprismError {
  return error instanceof ToolprismError && error.code === code
}

/**
 * True for the errors that JavaScript throws at wrong code. Node's own have a `code`, and `fetch`'s a `cause`.
 * A `RangeError` is left out: it mostly means that an input is too deep or too long.
 */
export function isProgrammingError(error: unknown): error is Error {
  const isBuiltIn =
    error instanceof TypeError || error instanceof ReferenceError || error instanceof SyntaxError
  return isBuiltIn && !('code' in error) && error.cause === undefined
}

/** For work that goes on after an error, and tells a client why. The stack of a programming error goes to stderr. */
export function recoverFrom(error: unknown): string {
  if (isProgrammingError(error)) process.emitWarning(error.message, { type: error.name, detail: error.stack })
  return messageOf(error)
}

/** For the log: the message, or the whole stack of a programming error. */
export function describeError(error: unknown): string {
  return (isProgrammingError(error) && error.stack) || messageOf(error)
}

/** Throws bad input again with its subject, such as a file's name, in front. A programming error passes unchanged. */
export function throwWithPrefix(prefix: string, error: unknown): never {
  if (isProgrammingError(error)) throw error
  throw new ToolprismError('invalid', `${prefix} ${messageOf(error)}`, { cause: error })
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0])
  return error instanceof Error ? error.message : String(error)
}

export function cancelled(): ToolprismError {
  return new ToolprismError('invalid', 'The request was cancelled.')
}

/** The code that Node or a database driver gave an error, such as `ENOENT`. Empty if it has none. */
export function systemCodeOf(error: unknown): string {
  const code = (error as { code?: unknown } | null | undefined)?.code
  return typeof code === 'string' ? code : ''
}
