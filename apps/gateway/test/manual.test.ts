import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import GithubSlugger from 'github-slugger'
import { marked } from 'marked'
import { expect, test } from 'vitest'
import { ROOT } from './harness/sandbox.ts'

/** The most visible characters in a table cell: about one short sentence. */
const MAX_CELL = 120

const isPage = (name) => name.endsWith('.md')
const PAGES = [
  ...readdirSync(ROOT).filter(isPage),
  ...readdirSync(join(ROOT, 'docs'), { recursive: true })
    .filter(isPage)
    .map((name) => join('docs', name)),
]

function tokensOf(page, wanted) {
  const found = []
  marked.walkTokens(marked.lexer(readFileSync(join(ROOT, page), 'utf8')), (token) => {
    if (wanted.includes(token.type)) found.push(token)
  })
  return found
}

const visibleText = ({ tokens, text }) => (tokens ? tokens.map(visibleText).join('') : (text ?? ''))

function anchorsOf(page) {
  const slugger = new GithubSlugger()
  return tokensOf(page, ['heading']).map((heading) => slugger.slug(visibleText(heading)))
}

function localLinksOf(page) {
  return tokensOf(page, ['link', 'image'])
    .filter(({ href }) => !URL.canParse(href))
    .map(({ href }) => {
      const [path, anchor] = href.split('#')
      return { href, anchor, target: path ? relative(ROOT, join(ROOT, dirname(page), path)) : page }
    })
}

test.each(PAGES)('the links in %s lead somewhere', (page) => {
  const broken = localLinksOf(page).filter(
    ({ target, anchor }) =>
      !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  )
  expect(broken.map(({ href }) => href)).toEqual([])
})

test.each(PAGES)('no table cell in %s holds a paragraph', (page) => {
  const cells = tokensOf(page, ['table']).flatMap(({ header, rows }) =>
    [...header, ...rows.flat()].map(visibleText),
  )
  expect(cells.filter((cell) => cell.length > MAX_CELL)).toEqual([])
})

test('the README links to every page', () => {
  const linked = ['README.md', ...localLinksOf('README.md').map(({ target }) => target)]
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual([])
})
