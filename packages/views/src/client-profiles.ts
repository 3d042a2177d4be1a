import { z } from 'zod'
import { PAGE_SIZE } from './pages.ts'

const VERSION_HINT = 'Give a version in quotes, such as "0.160"'

export const clientProfileSchema = z.strictObject({
  name: z.string().min(1),
  /** Matches a User-Agent that starts with it. */
  userAgent: z.string().min(1).optional(),
  /** Matches `clientInfo.name`. */
  clientName: z.string().min(1).optional(),
  /** Only for versions before this one. */
  before: z
    .string(VERSION_HINT)
    .regex(/^\d+(\.\d+)*$/, VERSION_HINT)
    .optional(),
  maxTools: z.int().nonnegative().optional(),
  maxPages: z.int().nonnegative().optional(),
  maxBytes: z.int().nonnegative().optional(),
  /** Whether it lists again after `tools/list_changed`. If so, a search waits longer for it. */
  refreshes: z.boolean().optional(),
  /** The longest text result that reaches its model whole. */
  resultBytes: z.int().min(1000).optional(),
  /** How long it needs after listing, before a new tool is in its next model request. */
  settleMs: z.int().nonnegative().max(10_000).optional(),
})
export type ClientProfile = z.infer<typeof clientProfileSchema>

const CODEX = {
  userAgent: 'codex-mcp-client/',
  clientName: 'codex-mcp-client',
  refreshes: false,
  resultBytes: 10_000,
}
/** For clients that put every tool into every model request: about 50,000 tokens. */
const DECLARED_BYTES = 200_000

/** The first that matches counts. `docs/clients.md` gives the reason for each limit. */
export const CLIENT_PROFILES: readonly ClientProfile[] = [
  {
    name: 'claude-code',
    userAgent: 'claude-code/',
    clientName: 'claude-code',
    maxTools: 10_000,
    maxPages: 64,
    // It keeps 16 MiB, and counts about 16 bytes more for each JSON value: 11 MB of real tools.
    maxBytes: 8_000_000,
    refreshes: true,
  },
  { name: 'codex-old', ...CODEX, before: '0.162', maxPages: 1 },
  { name: 'codex', ...CODEX, maxTools: 2048 },
  { name: 'gemini', clientName: 'gemini-cli-mcp-client', maxTools: 480, maxPages: 1, refreshes: true },
  {
    name: 'opencode',
    userAgent: 'opencode/',
    clientName: 'opencode',
    maxBytes: DECLARED_BYTES,
    refreshes: true,
    settleMs: 1000,
  },
  { name: 'pi', clientName: 'pi', maxBytes: DECLARED_BYTES, refreshes: true },
  { name: 'inspector', clientName: 'inspector-cli', maxPages: 64 },
]

/** What a client says of itself. Each part may be empty. */
export interface ClientIdentity {
  name: string
  version: string
  userAgent: string
}

export function profileOf(
  client: ClientIdentity,
  profiles: readonly ClientProfile[],
): ClientProfile | undefined {
  return profiles.find(({ userAgent, clientName, before }) => {
    const byAgent = userAgent !== undefined && client.userAgent.startsWith(userAgent)
    if (!byAgent && clientName !== client.name) return false
    const version = /(?<!\d)\d+(\.\d+)+/.exec(byAgent ? client.userAgent : client.version)?.[0]
    return !before || (version !== undefined && version.localeCompare(before, 'en', { numeric: true }) < 0)
  })
}

/** Why a client cannot take a list, or undefined if it can. Built-in tools add no page. */
export function overflow(
  profile: ClientProfile,
  list: { tools: number; builtInTools?: number; bytes: number },
): string | undefined {
  const measures: [string, number, number | undefined][] = [
    ['tools', list.tools + (list.builtInTools ?? 0), profile.maxTools],
    ['pages', Math.ceil(list.tools / PAGE_SIZE), profile.maxPages],
    ['bytes', list.bytes, profile.maxBytes],
  ]
  for (const [unit, amount, max = Infinity] of measures) {
    if (amount > max) return `the list has ${amount} ${unit}, and ${profile.name} takes at most ${max}`
  }
  return undefined
}
