/** Prints a tool's result. Its data goes to stdout, unchanged unless that is a terminal, and notes go to stderr. */

import type { CallToolResult } from '@modelcontextprotocol/server'
import { asObject, canonicalJson, parseExact, stringifyExact } from '@toolprism/catalog'
import { type Block, fileIn, roleOf, textBlock, textIn } from '../calls/results/blocks.ts'
import type { Output } from './output.ts'

export function printResult(result: CallToolResult, output: Output): void {
  const blocks = [...result.content, ...unrepeatedData(result)]
  const data = result.isError ? [] : blocks.filter((block) => roleOf(block) !== 'note')
  const printed = printData(data, output)
  for (const block of blocks) if (!printed.includes(block)) output.note(textOf(block))
}

/** Gives the blocks that it printed. */
function printData(blocks: Block[], output: Output): Block[] {
  const files = blocks.filter(fileIn)
  const [file] = files
  if (file && files.length === 1 && !output.isTerminal) {
    output.writeBytes(Buffer.from(fileIn(file)?.base64 ?? '', 'base64'))
    return files
  }
  for (const block of blocks) {
    const text = textOf(block)
    const isExactCopy = blocks.length === 1 && roleOf(block) === 'verbatim' && !output.isTerminal
    output.write(isExactCopy || text.endsWith('\n') ? text : `${text}\n`)
  }
  return blocks
}

function textOf(block: Block): string {
  return textIn(block) ?? JSON.stringify(block)
}

/** A block for the structured content, unless a text says the same. Servers often wrap their text in one member. */
function unrepeatedData({ content, structuredContent }: CallToolResult): Block[] {
  if (structuredContent === undefined) return []
  const members = Object.values(asObject(structuredContent))
  const forms = members.length === 1 ? [structuredContent, ...members] : [structuredContent]
  const isRepeated = forms.some((form) => content.some((block) => isWrittenAs(form, textIn(block) ?? '')))
  return isRepeated ? [] : [textBlock(stringifyExact(structuredContent), 'line')]
}

function isWrittenAs(value: unknown, text: string): boolean {
  try {
    return value === text || canonicalJson(value) === canonicalJson(parseExact(text))
  } catch (error) {
    if (error instanceof SyntaxError) return false
    throw error
  }
}
