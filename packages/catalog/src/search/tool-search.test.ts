import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import type { SearchDocument } from '../analysis/search-document.ts'
import { addDocuments } from './add-documents.ts'
import { found, request, searchOver, TOOLS, tool } from './test-catalog.ts'
import { ToolSearch } from './tool-search.ts'

const withoutForge = { allows: (name: string) => !name.startsWith('forge_') }

describe('scope', () => {
  it('is applied before the best are chosen', () => {
    const better = Array.from({ length: 600 }, (_, at) => tool(`forge_ping_${at}`, '', 'Ping'))
    const search = searchOver([...better, tool('other_probe', '', 'Probe a host', { parameters: 'ping' })])
    expect(found(search, 'ping', withoutForge)).toEqual(['other_probe'])
  })

  it('hides a tool that is asked for by name', () => {
    expect(found(searchOver(), 'forge_list_files', withoutForge)).not.toContain('forge_list_files')
    expect(found(searchOver(), 'forge_list_files', { families: ['till'] })).toEqual(['till_list_files'])
  })

  it('narrows to the families given', () => {
    const names = found(searchOver(), 'list files', { families: ['till', 'forge'], limit: 2 })
    expect(names.sort()).toEqual(['forge_list_files', 'till_list_files'])
    expect(found(searchOver(), 'list files', { families: [] })).toEqual([])
  })

  it('repairs a word that exists only out of scope as if it did not exist', () => {
    const search = searchOver([tool('forge_plant', '', 'Plant'), tool('sky_planet', '', 'Planet')])
    expect(found(search, 'plant', withoutForge)).toEqual(['sky_planet'])
  })
})

describe('a search that finds nothing', () => {
  it('suggests spellings that are too far off to be repaired', () => {
    const answer = searchOver().search(request('wabhoks'))
    expect(answer.hits).toEqual([])
    expect(answer.suggestions?.spellings).toEqual(['webhooks'])
  })

  it('suggests the families where the query does find tools', () => {
    const answer = searchOver().search(request('invoice', { families: ['web'] }))
    expect(answer.suggestions?.families).toEqual(['till'])
  })

  it('suggests a family with a similar name, or else the largest', () => {
    expect(searchOver().search(request('nambis')).suggestions?.families).toEqual(['nimbus_vault'])
    expect(searchOver().search(request('zzzzzz')).suggestions?.families).toEqual([
      'forge',
      'till',
      'nimbus_vault',
      'web',
    ])
  })

  it.each(['wabhoks', 'webhooks', 'farje', 'forge', ''])(
    'answers %j as if hidden tools did not exist',
    (query) => {
      const visible = searchOver(TOOLS.filter(({ name }) => withoutForge.allows(name)))
      const suggestions = searchOver().search(
        request(query, { ...withoutForge, families: ['till'] }),
      ).suggestions
      expect(suggestions).toBeDefined()
      expect(suggestions).toEqual(visible.search(request(query, { families: ['till'] })).suggestions)
    },
  )

  it('is the only one with suggestions', () => {
    expect(searchOver().search(request('issue'))).not.toHaveProperty('suggestions')
  })
})

describe('any query', () => {
  it('orders equal scores by name', () => {
    const twins = ['c', 'a', 'b'].map((family) => tool(`${family}x_ping`, '', 'Ping'))
    expect(found(searchOver(twins), 'ping')).toEqual(['ax_ping', 'bx_ping', 'cx_ping'])
  })

  it('gets distinct hits in scope, best first and within the limit', () => {
    const search = searchOver()
    const piece = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom('list', 'files', 'constructor', '__proto__', 'the'),
    )
    const property = fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const { hits } = search.search(request(pieces.join(' '), { ...withoutForge, limit: 3 }))
      expect(hits.length).toBeLessThanOrEqual(3)
      expect(new Set(hits.map(({ name }) => name)).size).toBe(hits.length)
      expect(hits.filter(({ name, score }) => !withoutForge.allows(name) || !(score > 0))).toEqual([])
      expect(hits).toEqual(hits.toSorted((a, b) => b.score - a.score))
    })
    fc.assert(property, { seed: 1, numRuns: 200 })
  })

  it('finds nothing in an empty catalog', () => {
    expect(new ToolSearch().search(request('list files'))).toMatchObject({
      hits: [],
      suggestions: { families: [], spellings: [] },
    })
  })
})

describe('adding and removing', () => {
  it('replaces a tool of the same name, and forgets its old words', () => {
    const search = searchOver([tool('zoo_feed', '', 'Feed a quokka')])
    addDocuments(search, [tool('zoo_feed', '', 'Feed a wombat')])
    expect(found(search, 'wombat')).toEqual(['zoo_feed'])
    expect(search.search(request('quokka'))).toMatchObject({ hits: [], suggestions: { spellings: [] } })
  })

  it('answers as a fresh index of the same tools would, whatever came before', () => {
    const changed = TOOLS.map((document) => ({ ...document, family: 'moved', parameters: 'quokka files' }))
    const step = fc.record({
      add: fc.shuffledSubarray([...TOOLS, ...changed], { maxLength: 15 }),
      remove: fc.shuffledSubarray([...TOOLS.map(({ name }) => name), 'never_added']),
    })
    const requests = [
      ...['list files', 'forge make a tickte', 'quokk', 'wabhoks', 'web_search', 'moved PRs'].map((query) =>
        request(query),
      ),
      request('files', { families: ['moved'] }),
    ]
    const property = fc.property(fc.array(step, { maxLength: 6 }), (steps) => {
      const search = new ToolSearch()
      const living = new Map<string, SearchDocument>()
      for (const { add, remove } of steps) {
        for (const name of remove) search.remove(name)
        addDocuments(search, add)
        search.search(request('issue'))
        for (const name of remove) living.delete(name)
        for (const document of add) living.set(document.name, document)
      }
      const fresh = searchOver([...living.values()].reverse())
      for (const each of requests) expect(search.search(each)).toEqual(fresh.search(each))
    })
    fc.assert(property, { seed: 1, numRuns: 100 })
  })
})
