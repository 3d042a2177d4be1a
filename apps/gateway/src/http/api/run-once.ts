import { ToolprismError } from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import { hashToken } from '../../auth/token-verifier.ts'
import { type HttpContext, header } from '../context.ts'

const REMEMBERED_MS = 3_600_000

/**
 * Refuses a request whose `Toolprism-Once` id any replica has seen from this caller. A browser or a proxy may send a
 * request again when its answer is lost.
 */
export async function refuseRepeat(c: HttpContext, { counters }: Store): Promise<void> {
  const id = header(c, 'toolprism-once')
  if (id === undefined) return
  const { admitted } = await counters.take(
    `once ${c.var.caller.principal.id} ${hashToken(id)}`,
    1,
    REMEMBERED_MS,
  )
  if (!admitted)
    throw new ToolprismError('repeated', 'This request has arrived before, so it may have taken effect.')
}
