/** Prints a tool's result. Its data goes to stdout, unchanged unless that is a terminal, and notes go to stderr. */

import type { CallToolResult } from '@modelcontextprotocol/server'
import { asObject, canonicalJson, parseExact, stringifyExact } from '@toolprism/catalog'
import {
  type Block,
  fileIn,
  labelledTextIn,
  resourceLabel,
  roleOf,
  textBlock,
  textIn,
} from '../calls/results/blocks.ts'
import type { Output } from './output.ts'

export function printResult(result: CallToolResult, output: Output): void {
  const blocks = [...result.content, ...unrepeatedData(result)]
  const data = result.isError ? [] : blocks.filter((block) => roleOf(block) !== 'note')
  const [only] = data
  if (only && data.length === 1) printAlone(only, output)
  else for (const block of data) output.write(asLine(textOf(block)))
  for (const block of blocks) if (!data.includes(block)) output.note(textOf(block))
}

/** A pipe or a file gets an exact copy of the block's content. */
function printAlone(block: Block, output: Output): void {
  const file = fileIn(block)
  const text = textIn(block) ?? stringifyExact(block)
  if (output.isTerminal || roleOf(block) === 'line') output.write(asLine(text))
  else if (file) output.writeBytes(Buffer.from(file.base64, 'base64'))
  else output.write(text)
  const label = resourceLabel(block)
  if (label) output.note(label)
}

function textOf(block: Block): string {
  return labelledTextIn(block) ?? stringifyExact(block)
}

function asLine(text: string): string {
  return text.endsWith('\n') ? text : `${text}\n`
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
