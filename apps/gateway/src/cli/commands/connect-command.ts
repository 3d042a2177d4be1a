import { didYouMean, httpUrlSchema, ToolprismError } from '@toolprism/catalog'
import { MODES_WITH_ROUTES } from '@toolprism/views'
import { parseInput } from '../../config/parse-input.ts'
import type { Settings } from '../../config/settings.ts'
import { listeningUrl } from '../../config/settings.ts'
import { wasServedWithSignIn } from '../../config/stored-settings.ts'
import { CLIENTS, DEFAULT_KEY_VARIABLE } from '../../operations/client-configurations.ts'
import {
  type ConnectRequest,
  connectClient,
  type Forecast,
  flattenSetup,
  type ViewChoice,
  viewAddressOf,
} from '../../operations/connect.ts'
import { hasHashedName } from '../../operations/server-name.ts'
import { commandLineContext } from '../../request-context.ts'
import { act, type CliCommand, command } from '../command.ts'
import { addViewOptions, MODE_SETTINGS } from '../options.ts'
import { count } from '../output.ts'

const COSTLY_TOKENS = 50_000
const COSTLY_ADVICE =
  'Every model request has that cost, unless the client loads tools on demand. --mode agent costs under 1,000 tokens.'
const KEY_ADVICE = 'Create a key with "toolprism key create NAME".'
const SHORT_NAME_ADVICE =
  "The server's name is short and ends in a hash, so that it is unique and tool names fit in 64 characters. --name sets another."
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
  name?: string
  keyVariable?: string
}

export function addConnectCommand(program: CliCommand): void {
  const { output } = program
  const connect = command(
    program,
    'connect <client>',
    'print the configuration for an MCP client, and its token cost',
    ['host', 'port', 'publicUrl', 'noAuth', 'signIn', ...MODE_SETTINGS],
  )
  addViewOptions(connect)
  connect
    .option('--url <url>', 'the URL that the client uses to reach the gateway')
    .option('--name <name>', "the server's name in the client's configuration (default: depends on the view)")
    .option(
      '--key-variable <name>',
      `read the key from this environment variable, instead of signing in (default: ${DEFAULT_KEY_VARIABLE})`,
    )
    .explain(
      `The clients are ${CLIENT_IDS.join(', ')}. By default, VS Code asks you for the key instead of reading a variable.`,
    )
    .explain('This command starts no server. Give it the same settings as the gateway, such as --public-url.')
  act<ConnectFlags>(connect, async ({ workspace, args: [typed = ''], options, report }) => {
    const { id, title, isUntested } = clientNamed(typed)
    const signsIn = workspace.settings.signIn || (await wasServedWithSignIn(workspace.store))
    const request: ConnectRequest = {
      client: id,
      auth: signsIn && options.keyVariable === undefined ? 'sign-in' : 'key',
      address: viewAddressOf(options),
      baseUrl: gatewayUrl(options.url, workspace.settings),
      name: matching('--name', options.name, /^[a-z\d][\w-]*$/i, 'letters, digits, _ and -'),
      keyVariable: matching(
        '--key-variable',
        options.keyVariable,
        /^[A-Z_][A-Z\d_]*$/,
        'a name in capitals, not the key itself',
      ),
      skipForecast: (await workspace.reader.latest()).tools.length === 0,
    }
    const setup = await connect.withGateway(workspace, (gateway) =>
      connectClient(gateway, commandLineContext(), request),
    )
    report(flattenSetup(setup), () => {
      const { forecast, keyVariable, asksForKey, signInStep, where, text } = setup
      output.note(
        forecast
          ? describeForecast(title, forecast)
          : 'This data folder has no tools, so the cost is not known.',
      )
      if (isUntested)
        output.note(
          `${title} has not been tested with Toolprism. This configuration follows its documentation.`,
        )
      if (!request.name && hasHashedName(request.address)) output.note(SHORT_NAME_ADVICE)
      if (keyVariable) output.note(`${title} reads the key from ${keyVariable}. ${KEY_ADVICE}`)
      if (asksForKey)
        output.note(`${title} asks for the key at the first start, and stores it. ${KEY_ADVICE}`)
      output.note(signInStep ? `${where}\n${signInStep}\n` : `${where}\n`)
      return text
    })
  })
}

function clientNamed(typed: string): (typeof CLIENTS)[number] {
  const lettersOf = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '')
  const letters = lettersOf(typed)
  const client = CLIENTS.find(
    ({ id, title }) => [id, title].map(lettersOf).includes(letters) || SPELLINGS.get(letters) === id,
  )
  if (client) return client
  const known = `The clients are ${CLIENT_IDS.join(', ')}. For any other client, use a view's URL and the header "Authorization: Bearer <key>".`
  throw new ToolprismError(
    'not_found',
    `There is no client "${typed}".${didYouMean(typed, CLIENT_IDS)} ${known}`,
  )
}

function matching(
  flag: string,
  text: string | undefined,
  pattern: RegExp,
  expected: string,
): string | undefined {
  if (text !== undefined && !pattern.test(text))
    throw new ToolprismError('invalid', `${flag} must be ${expected}.`)
  return text
}

function gatewayUrl(given: string | undefined, { publicUrl, host, port }: Settings): string {
  if (given === undefined) return publicUrl ?? listeningUrl(host, port)
  const { origin, pathname, search } = new URL(parseInput(httpUrlSchema, given, '--url'))
  const namesView = new RegExp(`/mcp/(${[...MODES_WITH_ROUTES, 'family', 'view'].join('|')})\\b`).test(
    pathname,
  )
  if (search || namesView) {
    const advice = 'Choose the view with --family, --view and --mode.'
    throw new ToolprismError('invalid', `--url is the gateway's own address, such as ${origin}. ${advice}`)
  }
  return origin + pathname.replace(/(\/mcp)?\/*$/, '')
}

function describeForecast(
  title: string,
  { mode, reason, profile, tools, tokens, listTokens }: Forecast,
): string {
  const cost = `about ${count(tokens, 'token')}`
  if (mode === 'list') {
    return [
      `${title} will get a list of ${count(tools, 'tool')}, which costs ${cost}.`,
      ...(tokens > COSTLY_TOKENS ? [COSTLY_ADVICE] : []),
      ...(profile
        ? []
        : [`The limits of ${title} are not known. If some tools are missing there, add --mode agent.`]),
    ].join('\n')
  }
  const served = `${title} will reach ${count(tools, 'tool')} in ${mode} mode, which costs ${cost}. The full list would cost about ${count(listTokens, 'token')}.`
  return reason ? `${served}\nThat is because ${reason}.` : served
}
