import { describe, expect, it } from 'vitest'
import { addDocuments } from './add-documents.ts'
import { lessonWords } from './lesson-words.ts'
import type { Lesson } from './search-types.ts'
import { found, request, searchOver, TOOLS } from './test-catalog.ts'
import type { ToolSearch } from './tool-search.ts'

function lessons(tool: string, query: string, times = 1, key = 'one'): Lesson[] {
  return Array.from({ length: times }, () => ({ tool, key, words: lessonWords(query) }))
}

function taught(all: Lesson[]): ToolSearch {
  const search = searchOver()
  search.setLessons(all)
  return search
}

function score(all: Lesson[], query: string): number {
  return taught(all).search(request(query)).hits[0]?.score ?? 0
}

describe('lessons', () => {
  it('let a tool be found by words that it does not have', () => {
    const [hit] = taught(lessons('web_fetch', 'slurp gizmos')).search(request('slurping a gizmo')).hits
    expect(hit).toMatchObject({ name: 'web_fetch', matched: ['slurping', 'gizmo'] })
  })

  it('lift the tool that was chosen among similar ones', () => {
    expect(found(searchOver(), 'list files')[0]).not.toBe('forge_list_files')
    expect(found(taught(lessons('forge_list_files', 'list files')), 'list files')[0]).toBe('forge_list_files')
  })

  it('outlast a tool that is removed and comes back', () => {
    const search = taught(lessons('web_fetch', 'slurp'))
    search.remove('web_fetch')
    expect(found(search, 'slurp')).toEqual([])
    addDocuments(search, TOOLS)
    expect(found(search, 'slurp')).toEqual(['web_fetch'])
  })

  it('are replaced as a whole', () => {
    const kept = lessons('web_search', 'gizmo')
    const now = [...kept, ...lessons('web_fetch', 'gizmo', 1, 'two')]
    const search = taught([...lessons('web_fetch', 'slurp'), ...lessons('till_list_files', 'slurp'), ...kept])
    search.setLessons(now)
    expect(found(search, 'slurp')).toEqual([])
    expect(search.search(request('gizmo'))).toEqual(taught(now.toReversed()).search(request('gizmo')))
    search.setLessons([])
    expect(found(search, 'gizmo')).toEqual([])
  })

  it('stay within scope', () => {
    expect(found(taught(lessons('web_fetch', 'slurp')), 'slurp', { families: ['till'] })).toEqual([])
  })

  it('never show in spellings or repairs', () => {
    const answer = taught(lessons('web_fetch', 'zanzibar')).search(request('zanzibat'))
    expect(answer).toMatchObject({ hits: [], suggestions: { spellings: [] } })
  })
})

describe('the words of other keys', () => {
  const from = (keys: string[], tool = 'web_fetch'): Lesson[] =>
    keys.flatMap((key) => lessons(tool, 'fetch initech files', 5, key))

  it.each(['initech', 'fetch initech', 'list files', 'initec'])(
    'change nothing in the answer to "%s"',
    (query) => {
      const own = lessons('web_search', 'initech')
      const others = [...from(['two', 'three']), ...from(['four'], 'web_search')]
      expect(taught([...own, ...others]).search(request(query))).toEqual(taught(own).search(request(query)))
      const narrowed = request(query, { families: ['till'], principalId: undefined })
      expect(taught(others).search(narrowed)).toEqual(taught([]).search(narrowed))
    },
  )

  it('count once three keys have taught the same word for the same tool', () => {
    const search = taught([...from(['two', 'three']), ...lessons('web_fetch', 'initech globex', 1, 'four')])
    expect([found(search, 'initech'), found(search, 'globex')]).toEqual([['web_fetch'], []])
  })
})

describe('one key', () => {
  it('gains nothing by repeating itself', () => {
    expect(score(lessons('web_fetch', 'slurp', 500), 'slurp')).toBe(
      score(lessons('web_fetch', 'slurp', 2), 'slurp'),
    )
  })

  it('is outweighed by a few others that agree', () => {
    const others = ['two', 'three', 'four'].flatMap((key) => lessons('web_search', 'slurp', 1, key))
    expect(found(taught([...lessons('web_fetch', 'slurp', 500), ...others]), 'slurp')).toEqual([
      'web_search',
      'web_fetch',
    ])
  })

  it('thins out its words by stuffing in more', () => {
    const filler = (at: number): string[] => Array.from({ length: 12 }, (_, word) => `w${at}x${word}`)
    const stuffing = Array.from({ length: 19 }, (_, at) => ({
      tool: 'web_fetch',
      key: 'one',
      words: filler(at),
    }))
    const honest = lessons('web_fetch', 'slurp')
    expect(score([...honest, ...stuffing], 'slurp')).toBeLessThan(score(honest, 'slurp') / 2)
  })

  it.each(['web_fetch', 'forge_create_issue_comment', 'forge_delete_issue'])(
    'cannot put %s before the tool that a query plainly describes',
    (name) => {
      const search = taught(lessons(name, 'create an issue', 500))
      expect(found(search, 'create an issue')[0]).toBe('forge_create_issue')
    },
  )
})
