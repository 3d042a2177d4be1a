/** `/api`: the operations of the command line, less any that runs a command or reads a path or variable of the host. */

import type { JsonObject } from '@toolprism/catalog'
import type { Hono } from 'hono'
import { VERSION } from '../../config/package-files.ts'
import type { Gateway } from '../../gateway.ts'
import { baseUrl, type Env } from '../context.ts'
import { ACTIVITY_ENDPOINTS, LESSON_ENDPOINTS } from './activity-endpoints.ts'
import { APPROVAL_ENDPOINTS } from './approval-endpoints.ts'
import { CATALOG_ENDPOINTS } from './catalog-endpoints.ts'
import { CONNECTION_ENDPOINTS } from './connection-endpoints.ts'
import { CONTENT_ENDPOINTS } from './content-endpoints.ts'
import { GRANT_ENDPOINTS } from './grant-endpoints.ts'
import { KEY_ENDPOINTS } from './key-endpoints.ts'
import { PERSON_ENDPOINTS } from './person-endpoints.ts'
import { REVIEW_ENDPOINTS } from './review-endpoints.ts'
import { routesOf } from './routes.ts'
import { RULE_ENDPOINTS } from './rule-endpoints.ts'
import { SCRIPT_ENDPOINT } from './script-endpoint.ts'
import { SECRET_ENDPOINTS } from './secret-endpoints.ts'
import { SOURCE_ENDPOINTS } from './source-endpoints.ts'
import { TOOL_ENDPOINTS } from './tool-endpoints.ts'
import { CONNECT_ENDPOINT, VIEW_ENDPOINTS } from './view-endpoints.ts'

/** By their heading in the reference. */
export const ENDPOINT_TOPICS = {
  Sources: [...SOURCE_ENDPOINTS, ...REVIEW_ENDPOINTS],
  Credentials: [...SECRET_ENDPOINTS, ...CONNECTION_ENDPOINTS],
  Catalog: CATALOG_ENDPOINTS,
  'Tools and search': [...TOOL_ENDPOINTS, SCRIPT_ENDPOINT, ...LESSON_ENDPOINTS],
  'Prompts and resources': CONTENT_ENDPOINTS,
  'Views and clients': [...VIEW_ENDPOINTS, CONNECT_ENDPOINT],
  'Keys and people': [...KEY_ENDPOINTS, ...GRANT_ENDPOINTS, ...PERSON_ENDPOINTS],
  'Rules and approvals': [...RULE_ENDPOINTS, ...APPROVAL_ENDPOINTS],
  Logs: ACTIVITY_ENDPOINTS,
}

const ENDPOINTS = Object.values(ENDPOINT_TOPICS).flat()

/** The schemas of the responses are loaded here, so that the gateway starts without them. */
export async function describeApi(base: string): Promise<JsonObject> {
  const { openApiDocument } = await import('./openapi-document.ts')
  return openApiDocument(ENDPOINTS, base, VERSION)
}

export function managementApi(gateway: Gateway): Hono<Env> {
  const api = routesOf(ENDPOINTS, gateway)
  return api.get('/openapi.json', async (c) =>
    c.json(await describeApi(baseUrl(c, gateway.workspace.settings))),
  )
}
