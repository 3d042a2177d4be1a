/** Descriptions: an API document's Markdown and HTML become short plain text, and an MCP tool's stay as written. */
import { decodeHTMLStrict } from 'entities/decode'

const MAX_TOOL_DESCRIPTION_LENGTH = 2000
const MAX_VERBATIM_LENGTH = 10_000
const MAX_SUMMARY_LENGTH = 160
const BLOCK_TAG =
  /<\/?(?:p|br|div|li|ul|ol|h[1-6]|tr|table|pre|dl|dt|dd|hr|blockquote|note|important)\b[^<>]*>/gi
const CELL_TAG = /<\/?t[dh]\b[^<>]*>/gi
// Only known tags: `<id>` and `List<String>` are text.
const INLINE_TAG =
  /<\/?(?:a|b|i|u|em|strong|code|span|img|sup|sub|small|font|tt|kbd|var|thead|tbody|details|summary|center|aside|fullname|script|style)(?:\s[^<>]*)?\/?>/gi
const HIDDEN_HTML = /<(script|style)\b[^<>]*>[^<]*|<!--[^<>]*-->/gi
const MARKDOWN_LINK_OR_IMAGE = /(!?)\[([^[\]]*)\]\([^()\s]*(?: "[^"]*")?\)/g
const MARKDOWN_HEADING_FENCE_OR_BOLD = /^#{1,6} +|^```\w*$|\*\*(?=\S)([^*\n]+)\*\*/gm
/** Line feeds are not included. Nor is the usual space before a word, which needs no change. */
const SPACES_AND_CONTROLS = /(?! [!-~])(?:[^\S\n]|(?!\n)\p{Cc})+/gu
/** What most descriptions lack: the first character of some markup, two spaces, or anything but printable ASCII. */
const MAY_NEED_CLEANING = /[^ -~]|[<&[*#`]| {2}/
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|etc|vs|[A-Z]))[.!?](?=\s)|。|\n(?![a-z])/

export function plainText(text: string, limit: number): string {
  const head = text.slice(0, limit * 4)
  const plain = MAY_NEED_CLEANING.test(head) ? withSingleSpaces(withoutMarkup(head)) : head
  return shorten(plain.trim(), limit)
}

function withoutMarkup(text: string): string {
  const markdown = text.includes('<') ? withoutTags(text) : text
  return decodeHTMLStrict(
    markdown
      .replace(MARKDOWN_LINK_OR_IMAGE, (_, image, label) => (image ? '' : label))
      .replace(MARKDOWN_HEADING_FENCE_OR_BOLD, '$1'),
  )
}

function withoutTags(html: string): string {
  return html.replace(HIDDEN_HTML, '').replace(BLOCK_TAG, '\n').replace(CELL_TAG, ' ').replace(INLINE_TAG, '')
}

/** Empty lines and indentation go too. */
function withSingleSpaces(text: string): string {
  return text.replace(SPACES_AND_CONTROLS, ' ').replace(/ ?\n[ \n]*/g, '\n')
}

/** Text that was written for a model. It loses only control characters, which are no part of any text. */
export function verbatimText(text: string, limit = MAX_VERBATIM_LENGTH): string {
  return shorten(text, limit).replace(/(?![\t\n\r])\p{Cc}/gu, '')
}

/** Cuts at the end of a sentence where one is near, else at a word. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text.toWellFormed()
  const head = text.slice(0, limit - 1)
  const sentenceEnd = Math.max(head.lastIndexOf('. '), head.lastIndexOf('.\n'))
  if (sentenceEnd > limit * 0.4) return head.slice(0, sentenceEnd + 1).toWellFormed()
  const wordEnd = head.lastIndexOf(' ')
  const kept = wordEnd > limit * 0.6 ? head.slice(0, wordEnd) : head
  return `${kept.toWellFormed()}…`
}

export function firstSentence(text: string): string {
  const end = text.search(SENTENCE_END)
  const sentence = end < 0 ? text : text.slice(0, end + 1)
  return shorten(sentence.replaceAll('\n', ' ').trim(), MAX_SUMMARY_LENGTH)
}

export function verbatimProse(
  written: string,
  fallback: string,
  limit: number,
): { summary: string; description: string } {
  const description = written.trim() ? verbatimText(written, limit) : fallback
  return { summary: firstSentence(withSingleSpaces(description).trim()), description }
}

interface Prose {
  summary: string
  description: string
  deprecated: boolean
}

/** A description that leads with the summary and does not repeat it. */
export function toolProse(written: Prose, fallback: string): { summary: string; description: string } {
  const summary = plainText(written.summary, MAX_TOOL_DESCRIPTION_LENGTH)
  const description = plainText(written.description, MAX_TOOL_DESCRIPTION_LENGTH)
  const repeatsSummary = description.toLowerCase().startsWith(summary.toLowerCase().replace(/\.$/, ''))
  const text = (repeatsSummary ? description : [summary, description].filter(Boolean).join('\n')) || fallback
  const notice = written.deprecated ? '\nDeprecated.' : ''
  const isShort = summary !== '' && summary.length <= MAX_SUMMARY_LENGTH
  return {
    summary: isShort ? summary.replaceAll('\n', ' ') : firstSentence(text),
    description: shorten(text, MAX_TOOL_DESCRIPTION_LENGTH - notice.length) + notice,
  }
}
