/**
 * A document at `/t/TOKEN/openapi.json` may have its server at `/t/TOKEN/v1`. Editions are not encrypted, so that
 * server is stored as `./v1`, and `resolveServer` completes it from the source's address.
 */

import type { Draft, Server, SourceLocation } from '@toolprism/catalog'
import { classifyParts } from './address-parts.ts'
import { withoutVariableSteps } from './variable-steps.ts'

/** The server as an edition may hold it. */
export function storedServer(server: Server, location: SourceLocation): Server {
  if (location.type !== 'url') return server
  for (let steps = './'; ; steps = `../${steps.replace(/^\.\//, '')}`) {
    const { href: folder, pathname } = new URL(steps, location.url)
    const looksPlain = classifyParts(folder, 'document').every(({ kind }) => kind === 'plain')
    if (looksPlain && withoutVariableSteps(pathname, location) === pathname) return server
    if (`${server.url}/`.startsWith(folder))
      return { ...server, url: steps + server.url.slice(folder.length) }
  }
}

export function withStoredServers(draft: Draft, location: SourceLocation): Draft {
  if (draft.servers.every((server) => storedServer(server, location) === server)) return draft
  const tools = draft.tools.map((tool) => {
    const { operation } = tool
    if (operation.kind !== 'http' || !operation.server) return tool
    return { ...tool, operation: { ...operation, server: storedServer(operation.server, location) } }
  })
  return { ...draft, tools, servers: draft.servers.map((server) => storedServer(server, location)) }
}
