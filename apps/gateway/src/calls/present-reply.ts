/** Shapes a whole reply for a model: what it selected, within the result limit, with a way to read the rest. */
import type { CallToolResult } from '@modelcontextprotocol/server'
import { asString, isObject, type JsonObject } from '@toolprism/catalog'
import type { CallContext } from '../request-context.ts'
import type { CallReply } from './call.ts'
import { type ResultStore, type TextResult, textResult } from './results/result-store.ts'

type Block = CallToolResult['content'][number]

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
      return textResult(body.description, notes.join('\n'))
    case 'text': {
      const { text, mediaType } = body
      const lead = problem && text ? `${problem}\n` : problem
      return results.show({ tool, text, mediaType, lead, notes, select }, context)
    }
    case 'file': {
      const { bytes, mediaType } = body
      const lead = problem ? [textBlock(problem)] : []
      const link = await results.linkIfLarge({ tool, mediaType, body: bytes }, context)
      if (link) return { content: [...lead, ...textResult(link, notes.join('\n')).content] }
      return { content: [...lead, fileBlock(tool, mediaType, bytes), ...notes.map(textBlock)] }
    }
    case 'mcp':
      return presentMcpResult(body.result, presentation)
  }
}

/** A result within the limits passes as it is. Otherwise its texts become one, cut like any other reply. */
async function presentMcpResult(result: CallToolResult, presentation: Presentation): Promise<CallToolResult> {
  const { tool, select, context, results } = presentation
  const { resultLimit } = context.plan
  const data = result.structuredContent
  const json = data === undefined ? '' : JSON.stringify(data)
  const content = await Promise.all(result.content.map((block) => linkIfLargeFile(block, presentation)))
  // Some clients show only text, and others only structured content.
  if (json && !content.some(({ type }) => type === 'text')) content.push(textBlock(json))
  const text = content.flatMap((block) => textIn(block) ?? []).join('\n')

  const textBytes = Buffer.byteLength(text)
  const fits = textBytes <= resultLimit && Buffer.byteLength(json) <= resultLimit
  const isSelected = Boolean(select && text)
  if (fits && !isSelected)
    return json ? { content, structuredContent: isObject(data) ? data : { result: data } } : { content }

  // A short text beside long data is only its caption.
  const isCaption = textBytes < resultLimit / 4
  let shown: Pick<TextResult, 'text' | 'lead'> = { text }
  if (json && select) shown = { text: json }
  else if (json && isCaption) shown = { text: json, lead: `${text}\n` }
  const mediaType = /^[{[]/.test(shown.text) ? 'application/json' : 'text/plain'
  const cut = await results.show({ tool, mediaType, select, ...shown }, context)
  const files = content.filter((block) => textIn(block) === undefined)
  return { content: [...cut.content, ...files] }
}

async function linkIfLargeFile(block: Block, { tool, context, results }: Presentation): Promise<Block> {
  const file: JsonObject = block.type === 'resource' ? block.resource : block
  const base64 = file.blob ?? file.data
  if (typeof base64 !== 'string') return block
  const mediaType = /^[\w.+-]+\/[\w.+-]+/.exec(asString(file.mimeType))?.[0] ?? 'application/octet-stream'
  const link = await results.linkIfLarge({ tool, mediaType, body: Buffer.from(base64, 'base64') }, context)
  return link ? textBlock(link) : block
}

/** What a model would read of a block. Undefined for a file. */
function textIn(block: Block): string | undefined {
  if (block.type === 'text') return block.text
  if (block.type === 'resource_link') return JSON.stringify(block)
  return block.type === 'resource' && 'text' in block.resource ? block.resource.text : undefined
}

function textBlock(text: string): Block {
  return { type: 'text', text }
}

function fileBlock(tool: string, mimeType: string, body: Buffer): Block {
  const data = body.toString('base64')
  if (mimeType.startsWith('image/')) return { type: 'image', data, mimeType }
  if (mimeType.startsWith('audio/')) return { type: 'audio', data, mimeType }
  return { type: 'resource', resource: { uri: `toolprism://reply/${tool}`, mimeType, blob: data } }
}
