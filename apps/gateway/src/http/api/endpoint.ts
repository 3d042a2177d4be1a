import { z } from 'zod'
import type { Gateway } from '../../gateway.ts'
import type { RequestContext } from '../../request-context.ts'
import type { Workspace } from '../../workspace.ts'
import type { HttpContext } from '../context.ts'

export interface ApiRequest<Input> {
  /** The query of a GET or DELETE, and the JSON body of any other method. */
  input: Input
  /** The `{name}` of the path, where it has one. */
  name: string
  /** The gateway's workspace, with the caller as its actor. */
  workspace: Workspace
  gateway: Gateway

  context: RequestContext
  signal: AbortSignal
  /** For an endpoint that sets a cookie. */
  http: HttpContext
}

export interface Endpoint<Schema extends z.ZodObject = z.ZodObject> {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'
  path: string

  input?: Schema
  run(request: ApiRequest<z.infer<Schema>>): Promise<unknown>
}

export function endpoint<Schema extends z.ZodObject>(definition: Endpoint<Schema>): Endpoint {
  return definition
}

/** One operation of the management API. Its route and its entry in the OpenAPI document both come from this. */
export interface DocumentedEndpoint<Schema extends z.ZodObject = z.ZodObject> extends Endpoint<Schema> {
  id: string
  summary: string
  /** The media types of an answer that is not JSON. */
  produces?: string[]
}

export function documented<Schema extends z.ZodObject>(
  definition: DocumentedEndpoint<Schema>,
): DocumentedEndpoint {
  return definition
}

export function readsQuery({ method }: Endpoint): boolean {
  return method === 'GET' || method === 'DELETE'
}

export const dryRunField = z.boolean().optional().describe('Report what would change, without saving it')

export const previewFields = {
  dryRun: dryRunField,
  preview: z
    .string()
    .optional()
    .describe('The `preview` from a dry run. If the change is now different, the request fails'),
}
