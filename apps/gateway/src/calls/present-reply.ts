/** Shapes a whole reply for a model: what it selected, within the result limit, with a way to read the rest. */
import type { CallToolResult } from '@modelcontextprotocol/server'
import { isObject, stringifyExact } from '@toolprism/catalog'
import type { CallContext } from '../request-context.ts'
import type { CallReply } from './call.ts'
import {
  type Block,
  fileBlock,
  fileIn,
  labelledTextIn,
  noteBlocks,
  resourceLabel,
  roleOf,
  textBlock,
  textIn,
} from './results/blocks.ts'
import { NOTE_BYTES, type ResultStore, type TextResult } from './results/result-store.ts'

export interface Presentation {
  tool: string
  select: string | undefined
  context: CallContext
  results: ResultStore
}

export async function presentReply(reply: CallReply, presentation: Presentation): Promise<CallToolResult> {
  // A failure is shown as it is: the expression was written for the reply to a success.
  const result = await presentBody(
    reply,
    reply.isError ? { ...presentation, select: undefined } : presentation,
  )
  return reply.isError ? { ...result, isError: true } : result
}

async function presentBody(
  { body, problem, notes }: CallReply,
  presentation: Presentation,
): Promise<CallToolResult> {
  const { tool, select, context, results } = presentation
  switch (body.type) {
    case 'empty':
      return { content: [textBlock(body.description, 'line'), ...noteBlocks(...notes)] }
    case 'text': {
      const { text, mediaType, charset } = body
      const lead = problem && text ? `${problem}\n` : problem
      const allNotes = charset ? [...notes, `The text was decoded from ${charset}.`] : notes
      return results.show({ tool, text, mediaType, lead, notes: allNotes, select }, context)
    }
    case 'file': {
      const { bytes, mediaType } = body
      const tooLarge = await results.keepIfLarge({ tool, mediaType, body: bytes }, context)
      const file = tooLarge ? textBlock(tooLarge, 'line') : fileBlock(tool, mediaType, bytes)
      return { content: [...noteBlocks(problem ?? ''), file, ...noteBlocks(...notes)] }
    }
    case 'mcp':
      return presentMcpResult(body.result, presentation)
  }
}

/** The text and the structured content each have the result limit, because a client shows one or the other. */
async function presentMcpResult(result: CallToolResult, presentation: Presentation): Promise<CallToolResult> {
  const { tool, select, context, results } = presentation
  const blocks = await Promise.all(result.content.map((block) => noteIfLargeFile(block, presentation)))
  const data = result.structuredContent
  if (data === undefined) return showBlocks(blocks, presentation)

  const json: TextResult = { tool, mediaType: 'application/json', text: stringifyExact(data) }
  if (select) return withFiles(await results.show({ ...json, select }, context), blocks)
  if (Buffer.byteLength(json.text) > context.plan.resultLimit) return showLongData(blocks, json, presentation)

  const hasTextBlock = result.content.some(({ type }) => type === 'text')
  const shown = await showBlocks(
    hasTextBlock ? blocks : [...blocks, textBlock(json.text, 'line')],
    presentation,
  )
  return { ...shown, structuredContent: isObject(data) ? data : { result: data } }
}

/** Blocks within the limit pass as they are. Otherwise their texts become one, which is cut between characters. */
async function showBlocks(
  blocks: Block[],
  presentation: Presentation,
  usedBytes = 0,
): Promise<CallToolResult> {
  const { tool, select, context, results } = presentation
  const joined = joinedText(blocks)
  const fits = Buffer.byteLength(joined) + usedBytes <= context.plan.resultLimit
  if (fits && !(select && joined)) return { content: blocks }

  // A single text is kept as it is, so that `select` can read it. Its label becomes a note.
  const [only, ...others] = blocks.filter(hasText)
  const shown =
    only && others.length === 0
      ? { text: textIn(only) ?? '', notes: [resourceLabel(only)] }
      : { text: joined }
  return withFiles(
    await results.show({ tool, mediaType: 'text/plain', ...shown, select, usedBytes }, context),
    blocks,
  )
}

/** Structured content over the limit is cut after a short text. After a long one, a note says how to read it. */
async function showLongData(
  blocks: Block[],
  json: TextResult,
  presentation: Presentation,
): Promise<CallToolResult> {
  const { context, results } = presentation
  const caption = joinedText(blocks)
  if (Buffer.byteLength(caption) < context.plan.resultLimit / 4) {
    return withFiles(await results.show({ ...json, lead: caption && `${caption}\n` }, context), blocks)
  }
  const omission = 'The structured content is too long to show beside the text.'
  const note = await results.keepText(json, { omission }, context)
  const { content } = await showBlocks(blocks, presentation, NOTE_BYTES)
  return { content: [...content, ...noteBlocks(note)] }
}

function hasText(block: Block): boolean {
  return roleOf(block) !== 'note' && textIn(block) !== undefined
}

function joinedText(blocks: Block[]): string {
  return blocks.filter(hasText).map(labelledTextIn).join('\n')
}

/** Adds what `joinedText` leaves out: the files, and the notes that stand for large ones. */
function withFiles(shown: CallToolResult, blocks: Block[]): CallToolResult {
  const files = blocks.filter((block) => !hasText(block))
  return { ...shown, content: [...shown.content, ...files] }
}

async function noteIfLargeFile(block: Block, { tool, context, results }: Presentation): Promise<Block> {
  const file = fileIn(block)
  if (!file) return block
  const mediaType = /^[\w.+-]+\/[\w.+-]+/.exec(file.mimeType ?? '')?.[0] ?? 'application/octet-stream'
  const note = await results.keepIfLarge(
    { tool, mediaType, body: Buffer.from(file.base64, 'base64') },
    context,
  )
  if (!note) return block
  const label = resourceLabel(block)
  return textBlock(label ? `${label}: ${note}` : note, 'note')
}
