import { z } from 'zod'
import { withInvisiblesShown } from '../calls/approvals/shown-text.ts'
import { sourceNamed, type Workspace } from '../workspace.ts'

export const sourceLogQuery = z.strictObject({
  limit: z.coerce.number().int().min(1).max(100_000).default(200).describe('Maximum lines to return'),
})

export interface SourceLogEntry {
  at: string
  /** The host and the process that ran the server, or was connected to it. */
  replica: string
  /** `stderr`, the level of an MCP log message, or `gateway` for what the gateway says of the server. */
  level: string
  text: string
}

/** The latest lines, oldest first. An import that failed has left lines under a name that no source has. */
export async function readSourceLog(
  { store, reader }: Workspace,
  name: string,
  { limit }: z.infer<typeof sourceLogQuery>,
): Promise<SourceLogEntry[]> {
  const lines = await store.sourceLogs.newest(name, limit)
  if (lines.length === 0) sourceNamed(await reader.latest(), name)
  return lines.toReversed().map(({ at, replica, level, text }) => ({
    at: new Date(at).toISOString(),
    replica,
    level,
    text: withInvisiblesShown(text),
  }))
}
