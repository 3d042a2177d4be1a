import { ToolprismError } from '@toolprism/catalog'
import type { Command } from 'commander'
import { SETTINGS, type SettingName, type Settings } from '../../config/settings.ts'
import { isLoopback } from '../../upstream/address-guard.ts'
import { closeWorkspace, openWorkspace } from '../../workspace.ts'
import { command, settingsOf } from '../command.ts'
import { addStarterIfNew, applyConfig, makeFirstKey } from '../first-run.ts'
import { count } from '../output.ts'
import { stopSignal } from '../stop-signal.ts'

export function addServeCommand(program: Command): void {
  const serving = command(program, 'serve', 'run the gateway', Object.keys(SETTINGS) as SettingName[])
  serving.action(() => serve(settingsOf(serving)))
}

async function serve(settings: Settings): Promise<void> {
  if (settings.noAuth && !isLoopback(settings.host)) {
    throw new ToolprismError(
      'invalid',
      `--no-auth is only for a loopback address, and ${settings.host} is not one.`,
    )
  }
  const [{ startServer }, { createLog }] = await Promise.all([
    import('../../http/server.ts'),
    import('../../config/log.ts'),
  ])
  const log = createLog(settings.logLevel)
  const workspace = await openWorkspace(settings, 'serve')
  try {
    await workspace.vault.agreeOnKey()
    await applyConfig(workspace, log)
    await addStarterIfNew(workspace)
    const server = await startServer(workspace, log)
    try {
      const stopping = stopSignal()
      // The key is made only once the port is ours: after a failed start it could never be shown again.
      process.stdout.write(welcome(server, await makeFirstKey(workspace), settings.noAuth))
      log.info({ url: server.url, tools: server.tools }, 'listening')
      log.info({ signal: await stopping }, 'stopping: running calls may finish')
    } finally {
      await server.stop()
    }
  } finally {
    await closeWorkspace(workspace)
  }
}

function welcome(
  { url, tools }: { url: string; tools: number },
  key: string | undefined,
  noAuth: boolean,
): string {
  const authorization = noAuth ? '' : ` --header "Authorization: Bearer ${key ?? '$TOOLPRISM_KEY'}"`
  const lines = [
    `Toolprism is serving ${count(tools, 'tool')} at ${url}`,
    '',
    `  ${url}/              the console`,
    `  ${url}/mcp           every tool`,
    `  ${url}/mcp/agent     three tools that reach all the rest`,
    `  ${url}/mcp/family/   the families, each with a URL of its own`,
    '',
    ...(key ? ['Your admin key. Keep it now: it is shown only once.', '', `  ${key}`, ''] : []),
    'To connect Claude Code:',
    '',
    `  claude mcp add --transport http toolprism ${url}/mcp/agent${authorization}`,
    '',
  ]
  return `${lines.join('\n')}\n`
}
