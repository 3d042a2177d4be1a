/** The requests that go to an MCP server on a caller's behalf. Each result takes the form of a tool's, so all share one path. */

import type {
  CallToolResult,
  CompleteResult,
  GetPromptResult,
  ReadResourceResult,
} from '@modelcontextprotocol/client'
import { type JsonObject, passableMeta, withoutUndefined } from '@toolprism/catalog/values'
import { type LinkNaming, withPublishedUri } from './result-uris.ts'

/** By method, the name of its result's schema in the SDK. */
export const RESULT_TYPES = {
  'tools/call': 'CallToolResult',
  'prompts/get': 'GetPromptResult',
  'resources/read': 'ReadResourceResult',
  'completion/complete': 'CompleteResult',
} as const

export type ServerMethod = keyof typeof RESULT_TYPES

export type ServerMessage =
  | {
      method: 'tools/call'
      params: { name: string; arguments: JsonObject; _meta?: JsonObject }
      needsTask?: boolean
    }
  | { method: Exclude<ServerMethod, 'tools/call'>; params: JsonObject }

export interface ServerRequest {
  message: ServerMessage
  /** It may cost a signature, so it is called only for a result that may have links. */
  nameLinks(): Promise<LinkNaming>
}

/** The blocks of a prompt's messages, or a resource's contents, are its `content`. The rest is beside that. */
export interface ServerResult extends CallToolResult {
  prompt?: { description: string | undefined; roles: ('user' | 'assistant')[] }
  completion?: CompleteResult['completion']
  /** The JSON-RPC error that the server answered with. */
  error?: { code: number; message: string; data: unknown }
}

/** Whether it has a link or a resource. */
export function hasLinks(result: JsonObject, method: ServerMethod): boolean {
  const { content } = inFormOfCall(result, method)
  return content.some(({ type }) => type === 'resource_link' || type === 'resource')
}

/** `result` has been checked against the method's schema, and redacted. */
export function passedResult(result: JsonObject, method: ServerMethod, links: LinkNaming): ServerResult {
  const { content, _meta, ...rest } = inFormOfCall(result, method)
  const meta = passableMeta(result._meta)
  return {
    content: content.map((block) => withPublishedUri(block, links)),
    ...rest,
    ...(meta && { _meta: meta }),
  }
}

function inFormOfCall(result: JsonObject, method: ServerMethod): ServerResult {
  switch (method) {
    case 'tools/call':
      return result as CallToolResult
    case 'prompts/get': {
      const { description, messages } = result as GetPromptResult
      const roles = messages.map(({ role }) => role)
      return { content: messages.map(({ content }) => content), prompt: { description, roles } }
    }
    case 'resources/read': {
      const { contents } = result as ReadResourceResult
      return { content: contents.map((resource) => ({ type: 'resource', resource })) }
    }
    case 'completion/complete':
      return { content: [], completion: (result as CompleteResult).completion }
  }
}

export function promptResult({ content, prompt, _meta }: ServerResult): GetPromptResult {
  const messages = content.map((block, at) => ({ role: prompt?.roles[at] ?? 'user', content: block }))
  return withoutUndefined({ description: prompt?.description, messages, _meta })
}

export function readResult({ content, _meta }: ServerResult): ReadResourceResult {
  const contents = content.flatMap((block) => (block.type === 'resource' ? block.resource : []))
  return withoutUndefined({ contents, _meta })
}

export function completeResult({ completion = { values: [] }, _meta }: ServerResult): CompleteResult {
  return withoutUndefined({ completion, _meta })
}
