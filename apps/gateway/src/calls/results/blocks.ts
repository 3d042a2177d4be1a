/** The blocks of a result. MCP has no field for a block's role, so that is kept beside it, for the command line. */

import type { CallToolResult } from '@modelcontextprotocol/server'

export type Block = CallToolResult['content'][number]

/** `verbatim` is data as it came, `line` is compact JSON or a sentence in its place, and `note` is about the data. */
export type BlockRole = 'verbatim' | 'line' | 'note'

const roles = new WeakMap<Block, BlockRole>()

export function roleOf(block: Block): BlockRole {
  return roles.get(block) ?? 'verbatim'
}

export function textBlock(text: string, role: BlockRole): Block {
  const block: Block = { type: 'text', text }
  roles.set(block, role)
  return block
}

/** One block for all the notes, or none. */
export function noteBlocks(...notes: string[]): Block[] {
  const text = notes.filter(Boolean).join('\n')
  return text ? [textBlock(text, 'note')] : []
}

export function fileBlock(tool: string, mimeType: string, bytes: Buffer): Block {
  if (mimeType.startsWith('image/')) return { type: 'image', data: bytes.toString('base64'), mimeType }
  if (mimeType.startsWith('audio/')) return { type: 'audio', data: bytes.toString('base64'), mimeType }
  return resourceBlock(tool, mimeType, bytes)
}

export function resourceBlock(tool: string, mimeType: string, bytes: Buffer): Block {
  return {
    type: 'resource',
    resource: { uri: `toolprism://reply/${tool}`, mimeType, blob: bytes.toString('base64') },
  }
}

/** Undefined for a block that holds no bytes. */
export function fileIn(block: Block): { base64: string; mimeType: string | undefined } | undefined {
  if (block.type === 'image' || block.type === 'audio')
    return { base64: block.data, mimeType: block.mimeType }
  if (block.type !== 'resource' || !('blob' in block.resource)) return undefined
  return { base64: block.resource.blob, mimeType: block.resource.mimeType }
}

/** What a model would read of a block. Undefined for a file. */
export function textIn(block: Block): string | undefined {
  if (block.type === 'text') return block.text
  if (block.type === 'resource_link') return JSON.stringify(block)
  return block.type === 'resource' && 'text' in block.resource ? block.resource.text : undefined
}
