/**
 * The schema of each operation's response, by the operation's id. Endpoints import only the types, so these schemas
 * are not built until someone asks for the OpenAPI document.
 */

import { z } from 'zod'
import { STATUS } from '../../context.ts'
import { ACCESS_RESPONSES } from './access-responses.ts'
import { ACTIVITY_RESPONSES } from './activity-responses.ts'
import { CHANGE_RESPONSES } from './change-responses.ts'
import { component, text } from './fields.ts'
import { MCP_RESPONSES } from './mcp-responses.ts'
import { SOURCE_RESPONSES } from './source-responses.ts'
import { TOOL_RESPONSES } from './tool-responses.ts'

export const RESPONSES = {
  ...SOURCE_RESPONSES,
  ...CHANGE_RESPONSES,
  ...TOOL_RESPONSES,
  ...MCP_RESPONSES,
  ...ACCESS_RESPONSES,
  ...ACTIVITY_RESPONSES,
}

export type OperationId = keyof typeof RESPONSES
export type ResponseOf<Id extends OperationId> = z.infer<(typeof RESPONSES)[Id]>

const fieldProblem = z.object({
  path: z.array(z.union([z.string(), z.int()])).describe("The field's path in the request"),
  problem: text("The problem, as the end of a sentence that starts with the field's name"),
  current: z.unknown().optional().describe("In a conflict: the field's current value"),
})

export const ERROR_RESPONSE = component('Error', 'The response to a request that failed', {
  error: z.object({
    code: z.enum([...Object.keys(STATUS), 'internal']),
    message: text('An explanation for a person to read'),
    fields: z.array(fieldProblem).optional().describe('The fields that caused the error'),
  }),
})
