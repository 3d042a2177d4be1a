import { httpUrlSchema, recoverFrom, ToolprismError } from '@toolprism/catalog'
import { Option } from 'commander'
import { z } from 'zod'
import { ownerNamed } from '../../auth/principal-names.ts'
import { parseInput } from '../../config/parse-input.ts'
import type { TypedClient } from '../../credentials/consent/choose-client.ts'
import type { Revocation } from '../../credentials/consent/revoke.ts'
import { listConnections, removeConnection } from '../../operations/connections.ts'
import { originsOf } from '../../sources/kinds/source-kinds.ts'
import { refreshSources } from '../../sources/refresh.ts'
import { sourceNamed } from '../../workspace.ts'
import { act, type CliCommand, command, type Invocation } from '../command.ts'
import { collectWords } from '../options.ts'
import { count, printable, shortTime } from '../output.ts'

interface LoginFlags {
  key?: string
  clientId?: string
  clientOnly?: boolean
  scope?: string[]
  port?: number
  redirectUri?: string
  browser: boolean
}

const KEY_HELP = 'only for this key or person (oidc:SUBJECT), instead of the whole gateway'
const REVOCATIONS: Record<Revocation, string> = {
  done: 'The provider has revoked the grant.',
  not_offered: 'The provider offers no way to revoke the grant from here: withdraw it in your account there.',
  shared: 'The provider was not asked to revoke the grant, since that would end another connection too.',
  failed: 'The provider did not confirm that it revoked the grant: withdraw it in your account there.',
}

export function addLoginCommands(program: CliCommand): void {
  const login = command(
    program,
    'login <source>',
    'connect an account to a source with OAuth, in a browser',
    ['oidcIssuer', 'publicUrl', 'timeout', 'consentTime'],
  )
    .option('--key <name>', KEY_HELP)
    .option(
      '--client-id <id>',
      'an OAuth client that you registered; set its secret in TOOLPRISM_CLIENT_SECRET',
    )
    .addOption(
      new Option(
        '--client-only',
        'only store the OAuth client, so that callers can connect their own accounts',
      ).conflicts(['key', 'scope']),
    )
    .option('--scope <scopes>', "request these OAuth scopes, instead of the source's scopes", collectWords)
    .option('--port <number>', 'the local port for the OAuth redirect (default: a free port)', (text) =>
      parseInput(z.coerce.number().int().min(0).max(65_535), text, '--port'),
    )
    .option(
      '--redirect-uri <url>',
      "the OAuth client's redirect URI (default: http://127.0.0.1:PORT/callback)",
      (text) => parseInput(httpUrlSchema, text, '--redirect-uri'),
    )
    .option('--no-browser', 'print the sign-in URL without opening a browser')
  act<LoginFlags>(login, (invocation) =>
    invocation.options.clientOnly ? storeClient(invocation) : connect(invocation, program),
  )

  const logout = command(
    program,
    'logout <source>',
    'disconnect an account, and revoke its tokens at the provider',
    ['oidcIssuer'],
  ).option('--key <name>', KEY_HELP)
  act<{ key?: string }>(logout, async (invocation) => {
    const [source = ''] = invocation.args
    const { workspace, options } = invocation
    const result = await removeConnection(workspace, {
      source,
      owner: await ownerNamed(workspace, options.key),
    })
    invocation.report(result, () => `Disconnected ${source}. ${REVOCATIONS[result.revocation]}`)
  })

  const list = command(program, 'connections [source]', 'list the accounts that are connected with OAuth')
  act(list, async ({ workspace, args: [source], report, output }) => {
    const connections = await listConnections(workspace, { source })
    const rows = connections.map((each) => [
      each.source,
      each.owner ?? '(all)',
      each.state.replace('_', ' '),
      shortTime(each.connectedAt),
      each.issuer,
      each.scopes.join(' '),
    ])
    const headings = ['SOURCE', 'KEY', 'STATE', 'SINCE', 'PROVIDER', 'SCOPES']
    report(connections, () =>
      output.table(
        headings,
        rows,
        'No upstream account is connected. Connect one with "toolprism login SOURCE".',
      ),
    )
  })
}

function clientOf({ options: { clientId }, host }: Invocation<LoginFlags>): TypedClient | undefined {
  if (clientId === undefined) return undefined
  if (!clientId.trim()) throw new ToolprismError('invalid', '--client-id is empty.')
  return { id: clientId.trim(), secret: host.env.TOOLPRISM_CLIENT_SECRET?.trim() || undefined }
}

async function storeClient(invocation: Invocation<LoginFlags>): Promise<void> {
  const [source = ''] = invocation.args
  const client = clientOf(invocation)
  if (!client) throw new ToolprismError('invalid', '--client-only needs --client-id.')
  const { saveClient } = await import('../../operations/consent.ts')
  const saved = await saveClient(invocation.workspace, source, client)
  invocation.report(saved, () =>
    printable(`Stored the OAuth client of ${source}. It goes only to ${saved.tokenUrl}.`),
  )
}

/** The provider's address is alone on stdout, so all else goes to stderr. */
async function connect(invocation: Invocation<LoginFlags>, program: CliCommand): Promise<void> {
  const { workspace, options, output, report } = invocation
  const { scope: scopes, port, redirectUri, browser: opensBrowser } = options
  const [source = ''] = invocation.args
  const stored = sourceNamed(await workspace.reader.latest(), source)
  const [owner, client] = [await ownerNamed(workspace, options.key), clientOf(invocation)]
  const { logIn } = await import('../login/log-in.ts')
  const login = { source, owner, client, scopes, port, redirectUri, opensBrowser }
  const connection = await logIn(workspace, program, login)

  const granted = connection.scopes.length > 0 ? ` Scopes: ${connection.scopes.join(' ')}` : ''
  const goes = `Its tokens go only to ${originsOf(stored).join(', ')}.`
  output.note(`Connected ${source} for ${owner?.name ?? 'the whole gateway'}. ${goes}${granted}`)
  if (stored.settings.ownAccount && !owner)
    output.note(
      'Only the command line and stdio use this account. Each key and person connects their own account (--own-account).',
    )
  if (stored.location.type === 'mcp') output.note(await readTools(invocation, source))
  report(connection, () => '')
}

/** The grant is stored, so a failure here does not fail the command. */
async function readTools({ workspace }: Invocation<LoginFlags>, name: string): Promise<string> {
  try {
    const { sources, failures } = await refreshSources(workspace, [{ name }])
    return failures[0]
      ? `warning: ${failures[0].reason}`
      : `${name} has ${count(sources[0]?.tools ?? 0, 'tool')}.`
  } catch (error) {
    return `warning: Its tools could not be read. ${recoverFrom(error)}`
  }
}
