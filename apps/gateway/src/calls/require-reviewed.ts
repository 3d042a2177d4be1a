import { blockedTools, type Source, type Tool, ToolprismError } from '@toolprism/catalog'
import type { RequestContext } from '../request-context.ts'

/** Throws for a tool that its source has changed, while that change is not published. */
export function requireReviewed(
  source: Source,
  { name }: Pick<Tool, 'name'>,
  { isReadByPerson }: RequestContext,
): void {
  if (!blockedTools(source).has(name)) return
  const standing = source.waiting?.isRejected
    ? 'an admin has rejected that change'
    : 'that change waits for review'
  const who = isReadByPerson ? 'You' : 'Tell the user that an admin'
  throw new ToolprismError(
    'forbidden',
    `Nothing was sent: ${name} is blocked, because ${source.name} has changed it and ${standing}. ` +
      `${who} can see the change with "toolprism review ${source.name}".`,
  )
}
