import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { asString, digest } from '../model/json.ts'
import { identifier, MAX_PREFIX_LENGTH } from '../model/names.ts'
import { ANALYSIS_VERSION } from './version.ts'
import vocabulary from './vocabulary.json' with { type: 'json' }
import { splitWords, stem } from './words.ts'

const ENDINGS = ['', 's', 'ed', 'ing', 'ion', 'ation', 'ly', 'er', 'ness', 'able', 'ize']

it('has a new version whenever the analysis may have changed', () => {
  const files = readdirSync(import.meta.dirname).filter((file) =>
    /^(?!version\.)[\w-]+\.(ts|json)$/.test(file),
  )
  const code = files
    .sort()
    .map((file) => readFileSync(join(import.meta.dirname, file), 'utf8').replaceAll('\r', ''))
  // What the analysis uses from outside this folder counts by what it does.
  const words = [...new Set(splitWords(JSON.stringify(vocabulary)))]
  const stems = words.flatMap((word) => ENDINGS.map((ending) => stem(word + ending)))
  const others = [
    MAX_PREFIX_LENGTH,
    ['My-API v2', 'é_shop-', '9lives'].map((name) => identifier(name)),
    [1, true, {}].map(asString),
  ]

  const advice =
    'Stored segments would be out of date. Set ANALYSIS_VERSION in version.ts to the expected value'
  expect(ANALYSIS_VERSION, advice).toBe(digest(JSON.stringify([code, stems, others]), 12))
})
