import type { Gateway } from '../../gateway.ts'
import { viewAddressOf } from '../../operations/connect.ts'
import type { Workspace } from '../../workspace.ts'
import { type CliCommand, command } from '../command.ts'
import { addStarterIfNew, checkBeforeServing } from '../first-run.ts'
import { addViewOptions, CALL_SETTINGS, MODE_SETTINGS } from '../options.ts'

export function addStdioCommand(program: CliCommand): void {
  const stdio = command(program, 'stdio', 'run as a local MCP server over stdio', [
    'noStarter',
    'noLearning',
    'logLevel',
    ...MODE_SETTINGS,
    ...CALL_SETTINGS,
    'requestMemory',
    'replyMemory',
    'workers',
    'formTime',
  ])
  addViewOptions(stdio)
  stdio.action(() => stdio.withWorkspace('stdio', (workspace) => serveOverStdio(stdio, workspace)))
}

async function serveOverStdio(stdio: CliCommand, workspace: Workspace): Promise<void> {
  const { runtime } = stdio
  const { StdioServer } = await import('../../mcp-server/stdio-server.ts')
  await checkBeforeServing(workspace, await runtime.openLog(workspace.settings.logLevel))
  await addStarterIfNew(workspace)
  const serve = async (gateway: Gateway): Promise<void> => {
    await gateway.prepareLocal()
    const server = new StdioServer(gateway, viewAddressOf(stdio.opts()), runtime.stdin, runtime.stdout)
    gateway.start()
    await server.run(runtime.stopSignal())
  }
  await stdio.withGateway(workspace, serve, workspace.settings.logLevel)
}
