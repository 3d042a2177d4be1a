/** Has a whole reply shaped for a model, and keeps what is left out. A large or costly one is shaped in a worker. */
import type { CallToolResult } from '@modelcontextprotocol/server'
import { splitPublishedUri, stringifyExact, ToolprismError } from '@toolprism/catalog'
import type { ToolCall } from '@toolprism/views'
import type { Settings } from '../config/settings.ts'
import type { CallContext } from '../request-context.ts'
import type { Capacity } from '../workers/capacity.ts'
import type { CallReply } from './call.ts'
import { type Block, noteBlocks, withRole } from './results/blocks.ts'
import { type ResultStore, readCall } from './results/result-store.ts'
import { runShaping } from './results/run-shaping.ts'
import { SHAPE_JOB, type ShapedReply, type ShapeInput } from './results/shape-reply.ts'
import { failureNote } from './results/show-text.ts'
import type { ReplyBody } from './results/whole-reply.ts'

export interface PresentParts {
  capacity: Capacity
  results: ResultStore
  settings: Pick<Settings, 'maxBinary'>
}

type PresentedCall = Pick<ToolCall, 'select' | 'signal'> & { tool: { name: string } }

export async function presentReply(
  reply: CallReply,
  call: PresentedCall,
  context: CallContext,
  parts: PresentParts,
): Promise<CallToolResult> {
  const { content, roles, ...rest } = await shape(reply, call, context, parts)
  const blocks: Block[] = []
  for (const [at, part] of content.entries()) {
    const block =
      part.type === 'kept' ? await parts.results.keepWithNote(part, call.tool.name, context) : part
    blocks.push(withRole(block, roles[at]))
  }
  blocks.push(
    ...noteBlocks(linkAdvice(blocks, context), ...(reply.sourceNotes ?? []), reply.approverNote ?? ''),
  )
  return { content: blocks, ...rest, ...(reply.isError && { isError: true }) }
}

/** These modes do not list `read_result`, and their clients may have no other way to read a resource. */
function linkAdvice(blocks: Block[], context: CallContext): string {
  const { mode } = context.plan
  if (mode !== 'agent' && mode !== 'code') return ''
  const hasLink = blocks.some((block) => block.type === 'resource_link' && splitPublishedUri(block.uri))
  if (!hasLink) return ''
  const how = context.isReadByPerson ? 'run "toolprism read URI"' : readCall({ uri: 'ITS URI' }, context)
  return `To read a toolprism:// link, ${how}.`
}

async function shape(
  reply: CallReply,
  call: PresentedCall,
  { caller, plan, baseUrl }: CallContext,
  { capacity, settings }: PresentParts,
): Promise<ShapedReply> {
  const { body, problem, notes, bytes } = reply
  const callerId = caller.principal.id
  // A failure is shown as it is: the expression was written for the reply to a success.
  const select = reply.isError ? undefined : call.select
  const shaping = {
    tool: call.tool.name,
    select,
    baseUrl,
    resultLimit: plan.resultLimit,
    maxBinary: settings.maxBinary,
    isBrief: plan.mode === 'agent' && !reply.isError,
  }
  const input: ShapeInput = { reply: { body, problem, notes }, shaping }

  try {
    return await runShaping(SHAPE_JOB, input, { callerId, signal: call.signal, select, bytes }, capacity)
  } catch (error) {
    if (!(error instanceof ToolprismError) || call.signal.aborted || body.type === 'empty') throw error
    const lead = problem ? `${problem}\n` : ''
    const note = failureNote(lead + error.message, wholeOf(body), reply.isError)
    return { content: [note], roles: ['note'], isError: true }
  }
}

/** The call has been made, so its reply is kept even if it cannot be shaped. */
function wholeOf(body: Exclude<ReplyBody, { type: 'empty' }>): Parameters<typeof failureNote>[1] {
  if (body.type === 'file') return { mediaType: body.mediaType, body: body.bytes, isFile: true }
  if (body.type === 'text') return { mediaType: body.mediaType, body: body.text }
  const { result } = body
  return {
    mediaType: 'application/json',
    body: result instanceof Uint8Array ? result : stringifyExact(result),
  }
}
