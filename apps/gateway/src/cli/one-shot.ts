import type { Gateway } from '../gateway.ts'
import type { Workspace } from '../workspace.ts'

/** A gateway for the length of one command. It is loaded here, so that other commands start without it. */
export async function withGateway<T>(
  workspace: Workspace,
  use: (gateway: Gateway) => Promise<T>,
): Promise<T> {
  const [{ openGateway }, { createLog }] = await Promise.all([
    import('../gateway.ts'),
    import('../config/log.ts'),
  ])
  const gateway = await openGateway(workspace, createLog('warn'), { teaches: false })
  return use(gateway).finally(() => gateway.close())
}
