import { identifier, MAX_PREFIX_LENGTH } from '../model/names.ts'
import type { SearchDocument } from './search-types.ts'
import { BM25, FIELD } from './weights.ts'
import { contentWords } from './words.ts'

export interface WeightedField {
  words: string[]
  /** What each word of the field adds to its term's frequency. */
  weight: number
}

/** A tool's text as weighted words, and the parts of it that say what the tool is about. */
export interface ToolFields {
  fields: WeightedField[]
  name: string[]
  summary: string[]
  /** The fixed words of the path. */
  path: string[]
  keywords: string[][]
  /** What it acts on: the last fixed word of the path, or else of the name. */
  resource: string | undefined
  /** How many parameters the path has. */
  pathParameterCount: number
}

/** Text past this adds noise and memory, and little else. */
const MAX_TEXT_LENGTH = 1200
const MAX_SUMMARY_LENGTH = 300
const PATH_PARAMETER = /\{[^{}]*\}/g
const MIXED_CASE_NAME = /\b[A-Z][a-z]+[A-Z][A-Za-z]*\b/g
const NAME_HASH = /_(?=[a-f]*\d)(?:[a-f\d]{4}){1,2}$/
const FILLER = /^(?:v|api|json|\d+)$/

export function toolFields(document: SearchDocument): ToolFields {
  const family = contentWords(document.family)
  const name = nameWords(document, family)
  const summaryText = document.summary.slice(0, MAX_SUMMARY_LENGTH)
  const summary = contentWords(summaryText)
  const descriptionStart = document.description.startsWith(summaryText) ? summaryText.length : 0
  const description = document.description.slice(descriptionStart, descriptionStart + MAX_TEXT_LENGTH)
  const fixedPath = document.path.slice(0, MAX_TEXT_LENGTH).replace(/#.*/, '').replace(PATH_PARAMETER, '')
  const pathWords = contentWords(fixedPath).filter((word) => !FILLER.test(word))
  const keywords = document.keywords.map(contentWords)
  return {
    fields: [
      lengthNormalized(name, FIELD.name, 3),
      { words: family, weight: FIELD.family },
      lengthNormalized(contentWords(document.group), FIELD.group, 1.5),
      lengthNormalized([...summary, ...unsplitNames(summaryText)], FIELD.summary, 7),
      lengthNormalized([...contentWords(description), ...unsplitNames(description)], FIELD.description, 25),
      lengthNormalized([...new Set(pathWords)], FIELD.path, 3),
      lengthNormalized(contentWords(document.parameters.slice(0, MAX_TEXT_LENGTH)), FIELD.parameters, 30),
      { words: keywords.flat(), weight: FIELD.keywords },
    ],
    name,
    summary,
    path: pathWords,
    keywords,
    resource: pathWords.at(-1) ?? name.at(-1),
    pathParameterCount: document.path.match(PATH_PARAMETER)?.length ?? 0,
  }
}

/** Lengths are set against a fixed usual length, not the catalog's mean, so no weight depends on another tool. */
function lengthNormalized(words: string[], weight: number, usualLength: number): WeightedField {
  const length = Math.max(words.length / usualLength, 0.5)
  return { words, weight: weight / (1 - BM25.b + BM25.b * length) }
}

/** The words of the name after its family's, and those of the original id, which was never shortened. */
function nameWords(document: SearchDocument, family: readonly string[]): string[] {
  const unprefixed = (text: string): string[] => {
    const words = contentWords(text)
    const prefixed = words.length > family.length && family.every((word, at) => words[at] === word)
    return prefixed ? words.slice(family.length) : words
  }
  const name = unprefixed(withoutSource(document).replace(NAME_HASH, ''))
  const words = [...name, ...unprefixed(document.original.slice(0, MAX_SUMMARY_LENGTH))]
  const method = document.method.toLowerCase()
  return [...new Set(words)].filter((word, at) => !FILLER.test(word) && !(at === 0 && word === method))
}

/** A long name starts with only the first letters of its source's. */
function withoutSource({ name, source }: SearchDocument): string {
  const prefixes = [source, identifier(source.slice(0, MAX_PREFIX_LENGTH))].map((prefix) => `${prefix}_`)
  return name.slice(prefixes.find((prefix) => name.startsWith(prefix))?.length)
}

/** Prose writes "YouTube" where a query has "youtube". */
function unsplitNames(text: string): string[] {
  return (text.match(MIXED_CASE_NAME) ?? []).flatMap((name) => contentWords(name.toLowerCase()))
}
