import { didYouMean, httpUrlSchema, ToolprismError } from '@toolprism/catalog'
import { type Command, Option } from 'commander'
import { parseInput } from '../../config/parse-input.ts'
import type { SettingName, Settings } from '../../config/settings.ts'
import { CLIENTS, configurationFor } from '../../operations/client-configurations.ts'
import { type Forecast, forecast } from '../../operations/connect.ts'
import { urlOf, type ViewChoice, viewAddressOf } from '../../operations/view-choice.ts'
import { closeWorkspace, openWorkspace } from '../../workspace.ts'
import { act, CALL_SETTINGS, collectSome, command, settingsOf } from '../command.ts'
import { addStarterIfNew } from '../first-run.ts'
import { withGateway } from '../one-shot.ts'
import { count, note } from '../output.ts'
import { stopSignal } from '../stop-signal.ts'

const MODE_SETTINGS: SettingName[] = ['noAutoMode', 'clientProfiles']
const COSTLY_TOKENS = 50_000
const COSTLY_ADVICE =
  'Unless the client defers tools, every model request pays that. --mode agent costs under 1,000 tokens.'
const CLIENT_IDS = CLIENTS.map(({ id }) => id)
/** Other names for a client, beside its id and its title, in letters only. */
const SPELLINGS = new Map([
  ['claude', 'claude-code'],
  ['codexcli', 'codex'],
  ['code', 'vscode'],
  ['visualstudiocode', 'vscode'],
])

interface ConnectFlags extends ViewChoice {
  url?: string
  name: string
  keyVariable: string
}

export function addClientCommands(program: Command): void {
  const connect = command(
    program,
    'connect <client>',
    "print a client's configuration, and what the view costs",
    ['host', 'port', 'publicUrl', 'noAuth', ...MODE_SETTINGS],
  )
  withViewOptions(connect)
    .option('--url <url>', "the gateway's address, as the client reaches it")
    .option('--name <name>', 'what the client calls the server', 'toolprism')
    .option('--key-variable <name>', 'the environment variable that holds the key', 'TOOLPRISM_KEY')
    .addHelpText('after', `\nClients: ${CLIENT_IDS.join(', ')}`)
  act<ConnectFlags>(connect, async ({ workspace, args: [typed = ''], options, report }) => {
    const { id, title, isUntested } = clientNamed(typed)
    const address = viewAddressOf(options)
    const target = {
      url: urlOf(gatewayUrl(options.url, workspace.settings), address),
      name: matching('--name', options.name, /^[a-z\d][\w-]*$/i, 'letters, digits, _ and -'),
      keyVariable: workspace.settings.noAuth
        ? undefined
        : matching(
            '--key-variable',
            options.keyVariable,
            /^[A-Z_][A-Z\d_]*$/,
            'a name in capitals, not the key itself',
          ),
    }
    const { where, text } = configurationFor(id, target)
    const isEmpty = (await workspace.reader.latest()).tools.length === 0
    const served = isEmpty
      ? undefined
      : await withGateway(workspace, (gateway) => forecast(gateway, id, address))
    report({ client: id, ...target, where, text, ...served }, () => {
      note(served ? describe(title, served) : 'This data folder has no tools, so the cost is not known.')
      if (isUntested) note(`${title} has not been run against Toolprism. This follows its documentation.`)
      if (target.keyVariable)
        note(`${title} reads the key from ${target.keyVariable}. "toolprism key create NAME" makes one.`)
      note(`${where}\n`)
      return text
    })
  })

  const stdio = command(program, 'stdio', 'serve a view on stdin and stdout', [
    'noStarter',
    'noLearning',
    'logLevel',
    ...MODE_SETTINGS,
    ...CALL_SETTINGS,
  ])
  withViewOptions(stdio).action(() => serveOverStdio(settingsOf(stdio), stdio.opts()))
}

function withViewOptions(to: Command): Command {
  return to
    .option('--family <names>', 'only these families, or family/group', collectSome)
    .addOption(new Option('--view <name>', 'a saved view').conflicts('family'))
    .addOption(
      new Option('--mode <mode>', 'how the tools are shown').choices([
        'auto',
        'list',
        'agent',
        'progressive',
      ]),
    )
}

function clientNamed(typed: string): (typeof CLIENTS)[number] {
  const lettersOf = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '')
  const letters = lettersOf(typed)
  const client = CLIENTS.find(
    ({ id, title }) => [id, title].map(lettersOf).includes(letters) || SPELLINGS.get(letters) === id,
  )
  if (client) return client
  const known = `The clients are ${CLIENT_IDS.join(', ')}. Give any other a view's URL and the header "Authorization: Bearer <key>".`
  throw new ToolprismError(
    'not_found',
    `There is no client "${typed}".${didYouMean(typed, CLIENT_IDS)} ${known}`,
  )
}

function matching(flag: string, text: string, pattern: RegExp, expected: string): string {
  if (!pattern.test(text)) throw new ToolprismError('invalid', `${flag} must be ${expected}.`)
  return text
}

function gatewayUrl(given: string | undefined, { publicUrl, host, port }: Settings): string {
  if (given === undefined) {
    const name = ['0.0.0.0', '::'].includes(host) ? 'localhost' : host
    return publicUrl ?? `http://${name.includes(':') ? `[${name}]` : name}:${port}`
  }
  const { origin, pathname, search } = new URL(parseInput(httpUrlSchema, given, '--url'))
  if (search || /\/mcp\/(agent|progressive|family|view)\b/.test(pathname)) {
    const advice = 'Choose the view with --family, --view and --mode.'
    throw new ToolprismError('invalid', `--url is the gateway's own address, such as ${origin}. ${advice}`)
  }
  return origin + pathname.replace(/(\/mcp)?\/*$/, '')
}

function describe(title: string, { mode, reason, profile, tools, tokens, listTokens }: Forecast): string {
  const cost = `about ${count(tokens, 'token')}`
  if (mode === 'list') {
    return [
      `${title} will be served a list of ${count(tools, 'tool')}: ${cost}.`,
      ...(tokens > COSTLY_TOKENS ? [COSTLY_ADVICE] : []),
      ...(profile ? [] : [`The limits of ${title} are not known. If it loses tools, add --mode agent.`]),
    ].join('\n')
  }
  const served = `${title} will be served ${mode} mode over ${count(tools, 'tool')}: ${cost}, against ${count(listTokens, 'token')} for the list.`
  return reason ? `${served}\nThat is because ${reason}.` : served
}

async function serveOverStdio(settings: Settings, choice: ViewChoice): Promise<void> {
  const [{ openGateway }, { createLog }, { StdioServer }] = await Promise.all([
    import('../../gateway.ts'),
    import('../../config/log.ts'),
    import('../../mcp-server/stdio-server.ts'),
  ])
  const workspace = await openWorkspace(settings, 'stdio')
  try {
    await addStarterIfNew(workspace)
    const gateway = await openGateway(workspace, createLog(settings.logLevel))
    try {
      const server = new StdioServer(gateway, viewAddressOf(choice))
      gateway.run()
      await server.run(stopSignal())
    } finally {
      await gateway.close()
    }
  } finally {
    await closeWorkspace(workspace)
  }
}
