/** Turns the Markdown and HTML of API documents into short plain text. */
import { decodeHTMLStrict } from 'entities/decode'

const DESCRIPTION_LIMIT = 2000
const SUMMARY_LIMIT = 160
const BLOCK_TAG =
  /<\/?(?:p|br|div|li|ul|ol|h[1-6]|tr|table|pre|dl|dt|dd|hr|blockquote|note|important)\b[^<>]*>/gi
const CELL_TAG = /<\/?t[dh]\b[^<>]*>/gi
// Only known tags: `<id>` and `List<String>` are text.
const INLINE_TAG =
  /<\/?(?:a|b|i|u|em|strong|code|span|img|sup|sub|small|font|tt|kbd|var|thead|tbody|details|summary|center|aside|fullname|script|style)(?:\s[^<>]*)?\/?>/gi

export function plainText(text: string, limit: number): string {
  const withoutMarkup = text
    .slice(0, limit * 4)
    .replace(/<(script|style)\b[^<>]*>[^<]*|<!--[^<>]*-->/gi, '')
    .replace(BLOCK_TAG, '\n')
    .replace(CELL_TAG, ' ')
    .replace(INLINE_TAG, '')
    .replace(/(!?)\[([^[\]]*)\]\([^()\s]*(?: "[^"]*")?\)/g, (_, image, label) => (image ? '' : label))
    .replace(/^#{1,6} +|^```\w*$|\*\*(?=\S)([^*\n]+)\*\*/gm, '$1')

  const plain = decodeHTMLStrict(withoutMarkup)
    .replace(/(?:[^\S\n]|(?!\n)\p{Cc})+/gu, ' ')
    .replace(/ ?\n[ \n]*/g, '\n')
    .trim()
  return shorten(plain, limit)
}

/** Cuts at the end of a sentence where one is near, else at a word. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text.toWellFormed()
  const head = text.slice(0, limit - 1)
  const sentence = Math.max(head.lastIndexOf('. '), head.lastIndexOf('.\n'))
  if (sentence > limit * 0.4) return head.slice(0, sentence + 1).toWellFormed()
  const word = head.lastIndexOf(' ')
  return `${head.slice(0, word > limit * 0.6 ? word : undefined).toWellFormed()}…`
}

export function firstSentence(text: string): string {
  const end = text.search(/(?<!\b(?:e\.g|i\.e|etc|vs|[A-Z]))[.!?](?=\s)|。|\n(?![a-z])/)
  const sentence = end < 0 ? text : text.slice(0, end + 1)
  return shorten(sentence.replaceAll('\n', ' ').trim(), SUMMARY_LIMIT)
}

interface Prose {
  summary: string
  description: string
  deprecated: boolean
}

/** A description that leads with the summary and does not repeat it. */
export function toolProse(written: Prose, fallback: string): { summary: string; description: string } {
  const lead = plainText(written.summary, DESCRIPTION_LIMIT)
  const rest = plainText(written.description, DESCRIPTION_LIMIT)
  const repeats = rest.toLowerCase().startsWith(lead.toLowerCase().replace(/\.$/, ''))
  const text = (repeats ? rest : [lead, rest].filter(Boolean).join('\n')) || fallback
  const notice = written.deprecated ? '\nDeprecated.' : ''
  const isShort = lead !== '' && lead.length <= SUMMARY_LIMIT
  return {
    summary: isShort ? lead.replaceAll('\n', ' ') : firstSentence(text),
    description: shorten(text, DESCRIPTION_LIMIT - notice.length) + notice,
  }
}
