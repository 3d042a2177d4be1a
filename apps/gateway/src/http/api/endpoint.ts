import { z } from 'zod'
import type { Gateway } from '../../gateway.ts'
import type { LogExport } from '../../operations/log-export.ts'
import type { RequestContext } from '../../request-context.ts'
import type { Workspace } from '../../workspace.ts'
import type { HttpContext } from '../context.ts'
import type { OperationId, ResponseOf } from './responses/responses.ts'
import type { SameFields } from './responses/same-fields.ts'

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

/** One operation of the management API. Its route, its entry in the OpenAPI document and its reference come from this. */
export interface DocumentedEndpoint<Schema extends z.ZodObject = z.ZodObject> extends Endpoint<Schema> {
  /** Its response has the schema of this name in `responses/`. */
  id: OperationId
  summary: string
  description?: string
  /** The command that does the same, such as "key create" or "review --accept". */
  command?: string
  /** Whether the response is a log as a file, and not JSON. */
  isDownload?: true
}

/** The type checker refuses an endpoint whose result does not have exactly the fields of its response's schema. */
export function documented<Id extends OperationId, Schema extends z.ZodObject, Result extends ResponseOf<Id>>(
  definition: Omit<DocumentedEndpoint<Schema>, 'run' | 'isDownload'> & {
    id: Id
    run(request: ApiRequest<z.infer<Schema>>): Promise<Result>
  } & SameFields<Result, ResponseOf<Id>>,
): DocumentedEndpoint {
  return definition
}

/** An endpoint that exports a log. The schema of its response describes the entries. */
export function download<Schema extends z.ZodObject>(
  definition: DocumentedEndpoint<Schema> & { run(request: ApiRequest<z.infer<Schema>>): Promise<LogExport> },
): DocumentedEndpoint {
  return { ...definition, isDownload: true }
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
