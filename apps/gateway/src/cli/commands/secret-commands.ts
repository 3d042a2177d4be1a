import { once } from 'node:events'
import { createInterface } from 'node:readline/promises'
import { text as readAll } from 'node:stream/consumers'
import { CommanderError } from 'commander'
import { findUnreadable, removeUnreadable } from '../../operations/master-key.ts'
import {
  confirmSecrets,
  listSecrets,
  removeSecret,
  type SecretTarget,
  setSecret,
} from '../../operations/secrets.ts'
import { act, type CliCommand, command } from '../command.ts'
import { type ExpectFlag, expectOption } from '../options.ts'
import { count, printable, shortTime } from '../output.ts'
import type { Runtime } from '../runtime.ts'

type TargetFlags = Pick<SecretTarget, 'scheme' | 'key'> & ExpectFlag

const EXIT_INTERRUPTED = 130
const SCHEMES =
  'The general schemes are bearer, basic, oauth2, header:NAME, query:NAME, cookie:NAME, env:NAME and document:NAME.'
const FORMS = `What to write to stdin:

- For an API key or a token: the value.
- For basic authentication: user:password.
- For OAuth 2: an access token, or JSON with "client_id" and "client_secret", or with "username" and "password". The JSON may also have "refresh_token", "token_url", "scope", "audience" and "resource".`

/** At a terminal, one line that is not echoed. */
async function readSecret({ stdin, stderr }: Runtime): Promise<string> {
  if (!stdin.isTTY) return readAll(stdin)
  stderr.write('Credential (not shown): ')
  const lines = createInterface({ input: stdin, terminal: true })
  const interrupted = once(lines, 'SIGINT').then(() => {
    throw new CommanderError(EXIT_INTERRUPTED, 'interrupted', 'Ctrl-C was pressed.')
  })
  try {
    return await Promise.race([lines.question(''), interrupted])
  } finally {
    lines.close()
    stderr.write('\n')
  }
}

export function addSecretCommands(program: CliCommand): void {
  const { output } = program
  const secret = program.command('secret').description('manage the credentials for sources')
  const targeted = (usage: string, description: string): CliCommand =>
    command(secret, usage, description, ['oidcIssuer'])
      .option('--scheme <scheme>', 'a security scheme of the document, or a general scheme such as bearer')
      .option('--key <name>', 'only for this key or person (oidc:SUBJECT), instead of the shared credential')
      .addOption(expectOption())
      .explain(SCHEMES)

  const set = targeted('set <source>', 'read a credential from stdin and store it encrypted').explain(FORMS)
  act<TargetFlags>(
    set,
    async ({ workspace, args: [source = ''], options: { scheme, key, expect }, host, report }) => {
      const stored = await setSecret(
        workspace,
        { source, scheme, key, expect: expect?.fields },
        await readSecret(program.runtime),
        host,
      )
      const tokens = stored.tokenUrl ? ` Tokens are fetched from ${stored.tokenUrl}.` : ''
      report(stored, () =>
        printable(
          `Stored ${stored.scheme} for ${source}. It goes only to ${stored.origins.join(', ')}.${tokens}`,
        ),
      )
    },
  )

  act(
    command(secret, 'list', 'list the stored credentials, without their values'),
    async ({ workspace, report }) => {
      const secrets = await listSecrets(workspace)
      const rows = secrets.map((s) => [
        s.source,
        s.scheme,
        s.key ?? '(all)',
        shortTime(s.updatedAt),
        s.origins.join(' '),
      ])
      report(secrets, () =>
        output.table(['SOURCE', 'SCHEME', 'KEY', 'SET', 'GOES TO'], rows, 'No credentials are stored.'),
      )
    },
  )

  act<TargetFlags>(targeted('remove <source>', 'remove a credential'), async (invocation) => {
    const {
      workspace,
      args: [source = ''],
      options: { scheme, key, expect },
      report,
    } = invocation
    const result = await removeSecret(workspace, { source, scheme, key, expect: expect?.fields })
    report(result, () => `Removed ${count(result.removed, 'credential')} of ${source}.`)
  })

  const unreadable = command(
    secret,
    'remove-unreadable',
    'remove the data that a lost master key encrypted',
  ).option('--yes', 'remove the data; without this flag, the command only lists it')
  act<{ yes?: boolean }>(unreadable, async ({ workspace, options: { yes = false }, report }) => {
    const found = await (yes ? removeUnreadable : findUnreadable)(workspace)
    const { sources, credentials, revisions } = found
    const what = `${count(credentials, 'credential')} and the encrypted values in ${count(revisions, 'revision')}, of ${sources.join(', ')}`
    report({ ...found, removed: yes }, () => {
      if (sources.length === 0) return 'The master key can decrypt everything that is stored.'
      if (yes) return `Removed ${what}. Set them again with "secret set", "import" or "apply".`
      return `The master key cannot decrypt ${what}. To remove them permanently, add --yes.`
    })
  })

  const confirm = command(
    secret,
    'confirm <source>',
    "allow a source's credentials to be sent to its current addresses",
  ).addOption(expectOption())
  act<ExpectFlag>(confirm, async ({ workspace, args: [source = ''], options, report }) => {
    const result = await confirmSecrets(workspace, source, options.expect?.fields)
    report(result, () => printable(`The credentials of ${source} now go to ${result.origins.join(', ')}.`))
  })
}
