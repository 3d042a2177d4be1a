import { type Source, ToolprismError } from '@toolprism/catalog'
import { Credentials, type UpstreamAuth } from '../../credentials/credentials.ts'
import { OAuthTokens } from '../../credentials/oauth-tokens.ts'
import { chooseScheme, readContent } from '../../credentials/secret-content.ts'
import type { OpenSecret } from '../../credentials/vault.ts'
import { connect, listInTime } from '../../mcp-client/connect.ts'
import { type ServerListing, type ServerLocation, startTimeoutMs } from '../../mcp-client/server-target.ts'
import { originsOf } from '../../operations/secrets.ts'
import { SourceError } from '../../upstream/source-error.ts'
import type { Workspace } from '../../workspace.ts'

/** Reads a server's tools over a connection of its own. `secrets` are those that are about to be stored. */
export async function askServer(
  workspace: Workspace,
  source: Source & { location: ServerLocation },
  secrets: Record<string, string>,
): Promise<ServerListing> {
  const auth = await proveWith(workspace, source, originsOf(source)[0] ?? '', secrets)
  const timeout = { ms: startTimeoutMs(source.settings, workspace.settings) }
  const connection = await connect({ ...source, auth }, workspace, timeout)
  return listInTime(connection, timeout).finally(() => connection.close())
}

/** The shared credential of a source, for a command or a job that has no gateway to ask. */
export async function proveWith(
  { vault, store, upstream }: Workspace,
  source: Source,
  origin: string,
  given: Record<string, string> = {},
): Promise<UpstreamAuth> {
  const address = { source: source.name, principalId: '' }
  const secrets = new Map((await vault.open(address)).map((secret) => [secret.scheme, secret]))
  for (const [asked, value] of Object.entries(given)) {
    const [scheme, how] = chooseScheme(source, asked)
    const content = readContent(how, value, undefined)
    const secret: OpenSecret = { ...address, ...content, scheme, origins: [origin], sealed: '', updatedAt: 0 }
    if (!content.grant) secrets.set(scheme, secret)
    // Tokens are fetched only for a stored grant, since a rotated refresh token has to be saved.
    else if (!secrets.get(scheme)?.origins.includes(origin))
      throw new SourceError('not_asked', 'Its OAuth credential had to be stored first.')
  }
  const tokens = new OAuthTokens(vault, store.counters, upstream)
  const credentials = new Credentials({ open: async () => [...secrets.values()] }, tokens)
  return credentials.resolve({ source, principalId: '', origin }).catch((error) => {
    const isNoToken = error instanceof ToolprismError && error.code === 'upstream'
    throw isNoToken ? new SourceError('refused', error.message) : error
  })
}
