/** Does for a large result, in a worker, what the SDK and the connection do for any other. */

import {
  type Budget,
  bytesToParse,
  type JsonObject,
  parseExactAt,
  stringifyExact,
  ToolprismError,
} from '@toolprism/catalog/values'
import { redactJson } from '../credentials/redact.ts'
import { asBuffer, type Job } from '../workers/job.ts'
import { DATA_PATHS } from './data-paths.ts'
import type { LinkNaming } from './result-uris.ts'
import { passedResult, RESULT_TYPES, type ServerMethod } from './server-request.ts'
import { tidyMessage } from './tidy-message.ts'

export interface ResultInput {
  /** The whole message. */
  json: Uint8Array
  method: ServerMethod
  links: LinkNaming
  secrets: readonly string[]
  /** These are redacted only in a failure. */
  addressSecrets: readonly string[]
}

/** A result that has been checked and redacted, as the bytes of its JSON. */
export interface LargeResult {
  json: Uint8Array
  isError: boolean
}

export const MCP_RESULT_JOB: Job<ResultInput, Promise<LargeResult>> = {
  name: 'mcp result',
  async run({ json, method, links, secrets, addressSecrets }, memory) {
    // Loaded only here, so that the other jobs start sooner.
    const { specTypeSchemas } = await import('@modelcontextprotocol/client')
    return readResult(json, memory, (result) => {
      const checked = specTypeSchemas[RESULT_TYPES[method]]['~standard'].validate(result)
      if (checked.issues) throw notUnderstood()
      const value: JsonObject = checked.value
      const isError = method === 'tools/call' && value.isError === true
      const redacted = redactJson(redactJson(value, secrets), isError ? addressSecrets : [])
      return { json: Buffer.from(stringifyExact(passedResult(redacted, method, links))), isError }
    })
  },
}

/** Parses a whole message, and has `read` look at its result. */
export function readResult<T>(json: Uint8Array, memory: Budget, read: (result: unknown) => T): T {
  const text = asBuffer(json).toString().trim()
  memory.spend(bytesToParse(text))
  try {
    const message = parseExactAt(text, DATA_PATHS) as { result: unknown }
    tidyMessage(message)
    return read(message.result)
  } catch (error) {
    // A value that is nested very deep overflows the call stack.
    throw error instanceof SyntaxError || error instanceof RangeError ? notUnderstood() : error
  }
}

function notUnderstood(): ToolprismError {
  return new ToolprismError('upstream', "The MCP server's answer is not a valid result.")
}
