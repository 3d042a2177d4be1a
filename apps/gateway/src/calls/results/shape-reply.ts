/**
 * Shapes a whole reply for a model: what it selected, within the result limit. It does no I/O, so it runs on any
 * thread. What must be kept stands in the result as a `KeptNote`.
 */
import type { Budget } from '@toolprism/catalog/values'
import { asBuffer, type Job } from '../../workers/job.ts'
import { type BlockRole, fileBlock, noteBlocks, roleOf, textBlock } from './blocks.ts'
import { type Excerpt, excerpt, type ReadOptions } from './excerpt.ts'
import { showMcpResult } from './show-mcp-result.ts'
import { formOf, noteIfLarge, type Shaper, type Shaping, type Shown, showText } from './show-text.ts'
import { asText, readMcpResult, type TextOrBytes, type WholeReply } from './whole-reply.ts'

export interface ShapeInput {
  reply: WholeReply
  shaping: Shaping
}

export interface ShapedReply extends Shown {
  /** Of each part. A block's own role is a symbol, which does not cross between threads. */
  roles: BlockRole[]
}

export const SHAPE_JOB = {
  name: 'shape',
  run({ reply, shaping }: ShapeInput, memory: Budget): ShapedReply {
    const shown = showBody(reply, { memory, ...shaping })
    return { roles: shown.content.map((part) => (part.type === 'kept' ? part.role : roleOf(part))), ...shown }
  },
} satisfies Job<ShapeInput, ShapedReply>

interface ExcerptInput {
  text: TextOrBytes
  mediaType: string
  options: ReadOptions
  room: number
}

/** For a text that was kept. */
export const EXCERPT_JOB = {
  name: 'excerpt',
  run: ({ text, mediaType, options, room }: ExcerptInput, memory: Budget): Excerpt =>
    excerpt(asText(text), options, room, formOf(mediaType), memory),
} satisfies Job<ExcerptInput, Excerpt>

function showBody({ body, problem, notes }: WholeReply, shaper: Shaper): Shown {
  switch (body.type) {
    case 'empty':
      return { content: [textBlock(body.description, 'line'), ...noteBlocks(...notes)] }
    case 'text': {
      const { text, mediaType, charset } = body
      const lead = problem && text ? `${problem}\n` : problem
      const allNotes = charset ? [...notes, `The text was decoded from ${charset}.`] : notes
      return showText({ text, mediaType, lead, notes: allNotes, select: shaper.select }, shaper)
    }
    case 'file': {
      const { bytes, mediaType } = body
      const file = noteIfLarge(mediaType, bytes, shaper) ?? fileBlock(shaper.tool, mediaType, asBuffer(bytes))
      return { content: [...noteBlocks(problem ?? ''), file, ...noteBlocks(...notes)] }
    }
    case 'mcp':
      return showMcpResult(readMcpResult(body.result), shaper)
  }
}
