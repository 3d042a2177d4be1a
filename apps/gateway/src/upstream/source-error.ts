import { ToolprismError } from '@toolprism/catalog'
import type { SourceState } from '@toolprism/catalog/store'

/** What became of a request: `expired` is one that the server turned away because it forgot the session. */
type Delivery = 'unsent' | 'expired' | 'unknown'

/** Why a source gave no answer. Its message is the cause that `sources` and `doctor` show. */
export class SourceError extends ToolprismError {
  constructor(
    readonly state: Exclude<SourceState, 'has_tools'>,
    message: string,
    readonly delivery: Delivery = 'unknown',
    /** The HTTP status that the source answered with, if that is the cause. */
    readonly httpStatus?: number,
  ) {
    super('upstream', message)
  }

  get isAboutCredential(): boolean {
    return this.state === 'needs_credential' || this.state === 'refused'
  }
}
