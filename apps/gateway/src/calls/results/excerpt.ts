/** The part of a text that a model is shown: what it selected, within the result limit. */
import { isObject, parseExact, shorten, ToolprismError } from '@toolprism/catalog'
import { cutJson } from './cut-json.ts'
import { applySelect } from './select.ts'

export interface ReadOptions {
  select?: string | undefined
  /** Items of an array; characters of anything else. */
  offset?: number | undefined
}

export interface Excerpt {
  text: string
  /** What was left out and why, when the whole is worth keeping. */
  omission?: string
  /** The options that go on from here. */
  next?: ReadOptions
}

export function excerpt(whole: string, options: ReadOptions, budget: number): Excerpt {
  const { select, offset } = options
  if (!select && !offset && Buffer.byteLength(whole) <= budget) return { text: whole }
  const root = parsed(whole, select ? 'value' : 'spelling')
  if (root === undefined) {
    const part = textFrom(whole, { offset }, budget)
    return select
      ? { ...part, omission: `select was not applied: the reply is not JSON. ${part.omission ?? ''}` }
      : part
  }
  if (!select) {
    const countsCharacters = offset !== undefined && !Array.isArray(root)
    return countsCharacters ? textFrom(whole, options, budget) : jsonFrom(root, options, budget)
  }

  try {
    const selected = applySelect(root, select)
    if (selected !== null && !(Array.isArray(selected) && selected.length === 0))
      return jsonFrom(selected, options, budget)
    return {
      text: JSON.stringify(selected),
      omission: `select matched nothing. The reply is ${describeShape(root)}.`,
    }
  } catch (error) {
    if (!(error instanceof ToolprismError)) throw error
    const unselected = jsonFrom(root, {}, budget)
    return {
      ...unselected,
      omission: `${shorten(error.message, 200)} This is the reply without it. ${unselected.omission ?? ''}`,
    }
  }
}

function parsed(text: string, keep: 'value' | 'spelling'): unknown {
  try {
    return parseExact(text, keep)
  } catch {
    return undefined
  }
}

function describeShape(value: unknown): string {
  if (Array.isArray(value)) return `an array of ${value.length} items`
  return isObject(value)
    ? `an object with the keys ${shorten(Object.keys(value).slice(0, 40).join(', '), 200)}`
    : 'one value'
}

function jsonFrom(value: unknown, options: ReadOptions, budget: number): Excerpt {
  const { select, offset } = options
  if (typeof value === 'string' && (offset !== undefined || Buffer.byteLength(value) > budget)) {
    return textFrom(value, options, budget)
  }
  const skipped = Array.isArray(value) ? (offset ?? 0) : 0
  const { text, isCut, arrays } = cutJson(
    skipped && Array.isArray(value) ? value.slice(skipped) : value,
    budget,
  )
  if (!isCut) return { text }

  const [longest] = arrays.toSorted((a, b) => b.total - a.total)
  const main = arrays.find(({ path }) => path === '') ?? longest
  if (!main || main.path.length > 100 || (skipped && main.path)) {
    return { text, omission: 'Long parts were cut, each marked with "…".' }
  }
  const path = [select, main.path].filter(Boolean).join(' | ') || undefined
  const shown = `items ${skipped} to ${skipped + main.shown - 1} of ${skipped + main.total}`
  return {
    text,
    omission: `Cut: ${main.path || 'the array'} shows ${shown}.`,
    next: { select: path, offset: skipped + main.shown },
  }
}

function textFrom(whole: string, { select, offset = 0 }: ReadOptions, budget: number): Excerpt {
  const { read } = new TextEncoder().encodeInto(
    whole.slice(offset, offset + budget + 1),
    new Uint8Array(budget),
  )
  const end = offset + read
  const text = whole.slice(offset, end)
  if (end >= whole.length) return { text }
  return {
    text,
    omission: `Cut: characters ${offset} to ${end} of ${whole.length}.`,
    next: { select, offset: end },
  }
}
