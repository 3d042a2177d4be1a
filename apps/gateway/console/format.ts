export { matches } from '../src/http/console/contract.ts'

const WHOLE = new Intl.NumberFormat('en')
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 })
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' })
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' })

export function whole(number: number): string {
  return WHOLE.format(number)
}

export function compact(number: number): string {
  return COMPACT.format(number)
}

export function count(number: number, one: string, many = `${one}s`): string {
  return `${whole(number)} ${number === 1 ? one : many}`
}

export function moment(at: string): string {
  return MOMENT.format(new Date(at))
}

export function day(at: string): string {
  return DAY.format(new Date(at))
}

/** A list as people type it: with commas, or one item a line. */
export function splitList(text: string): string[] {
  return [...new Set(text.split(/[,\n]/).map((item) => item.trim()))].filter(Boolean)
}

/** The gateway's messages name the command or the flag that helps. Where a page has a control for it, that goes. */
export function withoutCommands(message: string): string {
  const sentences = message.replace(' (--header)', '').split(/(?<=[.?]) (?=[A-Z"])/)
  return sentences.filter((sentence) => !/"toolprism |--allow-private/.test(sentence)).join(' ') || message
}

/** A field's name for a sentence: `baseUrl` reads "base URL". */
export function inWords(name: string): string {
  return name
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .replace(/\burl\b/, 'URL')
}
