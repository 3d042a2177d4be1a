import { identifier, MAX_PREFIX_LENGTH } from '../model/names.ts'
import type { SearchDocument } from './search-document.ts'
import type { Word, WordTable } from './word-table.ts'

/** What a word adds to its term's frequency in each field. */
const FIELD = {
  keywords: 3,
  name: 2,
  summary: 1.1,
  family: 1,
  description: 0.6,
  group: 0.5,
  path: 0.5,
  parameters: 0.45,
}

export const BM25 = { k1: 1.6, b: 0.6 }

export interface WeightedField {
  words: readonly Word[]
  /** What each word of the field adds to its term's frequency. */
  weight: number
}

/** A tool's text as weighted words, and the parts of it that say what the tool is about. */
export interface ToolFields {
  fields: WeightedField[]
  name: Word[]
  summary: Word[]
  /** The fixed words of the path. */
  path: Word[]
  keywords: Word[][]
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

export function toolFields(document: SearchDocument, table: WordTable): ToolFields {
  const family = table.read(document.family)
  const name = nameWords(document, family, table)
  const summaryText = document.summary.slice(0, MAX_SUMMARY_LENGTH)
  const summary = table.read(summaryText)
  const descriptionStart = document.description.startsWith(summaryText) ? summaryText.length : 0
  const description = document.description.slice(descriptionStart, descriptionStart + MAX_TEXT_LENGTH)
  const fixedPath = document.path.slice(0, MAX_TEXT_LENGTH).replace(/#.*/, '').replace(PATH_PARAMETER, '')
  const pathWords = table.read(fixedPath).filter((word) => !FILLER.test(word.text))
  const keywords = document.keywords.map((keyword) => table.read(keyword))
  return {
    fields: [
      lengthNormalized(name, FIELD.name, 3),
      { words: family, weight: FIELD.family },
      lengthNormalized(table.read(document.group), FIELD.group, 1.5),
      lengthNormalized([...summary, ...unsplitNames(summaryText, table)], FIELD.summary, 7),
      lengthNormalized(
        [...table.read(description), ...unsplitNames(description, table)],
        FIELD.description,
        25,
      ),
      lengthNormalized([...new Set(pathWords)], FIELD.path, 3),
      lengthNormalized(table.readLines(document.parameters.slice(0, MAX_TEXT_LENGTH)), FIELD.parameters, 30),
      { words: keywords.flat(), weight: FIELD.keywords },
    ],
    name,
    summary,
    path: pathWords,
    keywords,
    pathParameterCount: document.path.match(PATH_PARAMETER)?.length ?? 0,
  }
}

/** Lengths are set against a fixed usual length, not the catalog's mean, so no weight depends on another tool. */
function lengthNormalized(words: Word[], weight: number, usualLength: number): WeightedField {
  const length = Math.max(words.length / usualLength, 0.5)
  return { words, weight: weight / (1 - BM25.b + BM25.b * length) }
}

/** The words of the name after its family's, and those of the original id, which was never shortened. */
function nameWords(document: SearchDocument, family: readonly Word[], table: WordTable): Word[] {
  const unprefixed = (text: string): Word[] => {
    const words = table.read(text)
    const prefixed = words.length > family.length && family.every((word, at) => words[at] === word)
    return prefixed ? words.slice(family.length) : words
  }
  const name = unprefixed(withoutSource(document).replace(NAME_HASH, ''))
  const words = [...name, ...unprefixed(document.original.slice(0, MAX_SUMMARY_LENGTH))]
  const method = document.method.toLowerCase()
  return [...new Set(words)].filter(
    (word, at) => !FILLER.test(word.text) && !(at === 0 && word.text === method),
  )
}

/** A long name starts with only the first letters of its source's. */
function withoutSource({ name, source }: SearchDocument): string {
  const prefixes = [source, identifier(source.slice(0, MAX_PREFIX_LENGTH))].map((prefix) => `${prefix}_`)
  return name.slice(prefixes.find((prefix) => name.startsWith(prefix))?.length)
}

/** Prose writes "YouTube" where a query has "youtube". */
function unsplitNames(text: string, table: WordTable): Word[] {
  return (text.match(MIXED_CASE_NAME) ?? []).flatMap((name) => table.read(name.toLowerCase()))
}
