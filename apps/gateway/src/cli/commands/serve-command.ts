import { ToolprismError } from '@toolprism/catalog'
import { checkPeopleSettings } from '../../auth/people-settings.ts'
import { SETTINGS, type SettingName } from '../../config/settings.ts'
import { recordAccessSettings, recordSignIn } from '../../config/stored-settings.ts'
import { recordKeyOfGateway } from '../../operations/master-key.ts'
import { serverNameOf } from '../../operations/server-name.ts'
import { isLoopback } from '../../upstream/address-guard.ts'
import type { Workspace } from '../../workspace.ts'
import { type CliCommand, command } from '../command.ts'
import { type FirstKeys, makeFirstKeys, writeFirstKeys } from '../first-keys.ts'
import { addStarterIfNew, applyConfig, checkBeforeServing } from '../first-run.ts'
import { count } from '../output.ts'

export function addServeCommand(program: CliCommand): void {
  const serving = command(program, 'serve', 'run the gateway', Object.keys(SETTINGS) as SettingName[])
  serving.explain(
    'Serves the MCP routes, the console and the management API. Every flag also has an environment variable.',
  )
  serving.action(() => {
    const { noAuth, host, signIn, publicUrl } = serving.settings()
    if (noAuth && !isLoopback(host))
      throw new ToolprismError('invalid', `--no-auth is only for a loopback address, and ${host} is not one.`)
    if (signIn && noAuth)
      throw new ToolprismError('invalid', 'With --no-auth nobody signs in. Leave it out, or --sign-in.')
    if (signIn && !publicUrl && !isLoopback(host))
      throw new ToolprismError(
        'invalid',
        `--sign-in needs --public-url, since ${host} is not a loopback address.`,
      )
    checkPeopleSettings(serving.settings())
    return serving.withWorkspace('serve', (workspace) => serve(workspace, serving))
  })
}

async function serve(workspace: Workspace, { runtime, output }: CliCommand): Promise<void> {
  const { logLevel, noAuth, signIn } = workspace.settings
  const [{ startServer }, log] = await Promise.all([
    import('../../http/server.ts'),
    runtime.openLog(logLevel),
  ])
  await checkBeforeServing(workspace, log)
  if (signIn && isPlainOffLoopback(workspace.settings.publicUrl))
    log.warn('--sign-in needs a --public-url with https: keys and tokens now cross the network unencrypted')
  await recordKeyOfGateway(workspace)
  await applyConfig(workspace, runtime.host, log)
  await addStarterIfNew(workspace)
  const server = await startServer(workspace, { log, runJob: runtime.runJob })
  try {
    const stopping = runtime.stopSignal()
    await recordSignIn(workspace.store, workspace.settings)
    await recordAccessSettings(workspace.store, workspace.settings)
    // The keys are made only once the port is ours: after a failed start they could never be shown again.
    const first = output.isTerminal
      ? { keys: await makeFirstKeys(workspace) }
      : { file: await writeFirstKeys(workspace) }
    output.write(welcome(server, first, !noAuth && !signIn))
    log.info({ url: server.url, tools: server.tools }, 'listening')
    log.info({ signal: await stopping }, 'stopping: running calls may finish')
  } finally {
    await server.stop()
  }
}

function welcome(
  { url, tools }: { url: string; tools: number },
  { keys, file }: { keys?: FirstKeys | undefined; file?: string | undefined },
  sendsKey: boolean,
): string {
  const authorization = sendsKey
    ? ` --header "Authorization: Bearer ${keys?.client ?? '$TOOLPRISM_KEY'}"`
    : ''
  const lines = [
    `Toolprism is serving ${count(tools, 'tool')} at ${url}`,
    '',
    `  ${url}/              the console`,
    `  ${url}/mcp           every tool`,
    `  ${url}/mcp/agent     three tools that reach all the rest`,
    `  ${url}/mcp/family/   the families, each with a URL of its own`,
    '',
    ...(keys
      ? [
          'Your keys. Keep them now: they are shown only once.',
          '',
          `  ${keys.admin}   the admin's, for the console and /api`,
          `  ${keys.client}   for a client`,
          '',
        ]
      : []),
    ...(file
      ? [
          "Your keys are in this file: the admin's for the console and /api, and TOOLPRISM_KEY for a client.",
          '',
          `  ${file}`,
          '',
        ]
      : []),
    'To connect Claude Code:',
    '',
    `  claude mcp add --transport http ${serverNameOf({ path: '/mcp/agent' })} ${url}/mcp/agent${authorization}`,
    '',
  ]
  return `${lines.join('\n')}\n`
}

function isPlainOffLoopback(publicUrl: string | undefined): boolean {
  const url = publicUrl === undefined ? undefined : new URL(publicUrl)
  return url?.protocol === 'http:' && !isLoopback(url.hostname)
}
