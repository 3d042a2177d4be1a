import { expect, test } from 'vitest'
import { notesOf } from './reply-notes.ts'

const notesFor = (link) =>
  notesOf({ url: 'https://api.test/items', headers: { link } }, { signature: { arguments: [] } })

test.each([
  '<https://api.test/items?page=2>; rel="next"',
  '</items?page=1>; rel=prev, </items?page=2>; rel=next',
  '</items?page=2>; title="a, b"; REL="last Next"',
  '</style.css>; as=style; crossorigin, </items?page=2>; rel="next"',
  '</items?page=1>; rel="prev" </items?page=2>; rel="next";',
])('the next page is found in %s', (link) => {
  expect(notesFor(link)).toEqual(['There is a next page. Link: https://api.test/items?page=2'])
})

test.each(['</items?page=9>; rel="last"', 'no link at all', '<http://[>; rel="next"'])(
  '%s has no next page',
  (link) => {
    expect(notesFor(link)).toEqual([])
  },
)
