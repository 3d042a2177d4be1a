import { expect, test } from 'vitest'
import { replyBodyOf } from './reply-content.ts'

const wide = () => Buffer.from('\ufeff{"a": 1}', 'utf16le')

test('long JSON loses its whitespace and nothing else', () => {
  const value = Array.from({ length: 700 }, (_, id) => ({ id, name: 'a \\" b' }))
  const body = Buffer.from(JSON.stringify(value, null, 2))
  expect(
    replyBodyOf({ status: 200, url: '', headers: { 'content-type': 'application/problem+json' }, body }).text,
  ).toBe(JSON.stringify(value))
})

test.each([
  ['text/plain; charset=windows-1252', Buffer.from([0x93, 0x80, 0x94]), '“€”'],
  ['text/plain; charset=Shift_JIS', Buffer.from([0x82, 0xa0]), 'あ'],
  ['text/plain; charset=nonsense', Buffer.from('é'), 'é'],
  ['application/json; charset=utf-8, application/json; charset=utf-8', Buffer.from('[ 1 ]'), '[1]'],
  ['text/plain', Buffer.from('é', 'latin1'), undefined],
  ['application/json; charset=iso-8859-1', Buffer.from('"é"'), '"é"'],
  ['application/json; charset=utf-16', Buffer.from('"é"'), '"é"'],
  ['application/json; charset=iso-8859-1', Buffer.from('"é"', 'latin1'), '"é"'],
  ['application/json; charset=us-ascii', Buffer.from('"é"', 'latin1'), undefined],
  ['text/plain; charset=US-ASCII', Buffer.from('é'), 'é'],
  ['text/plain; charset=ascii', Buffer.from('é', 'latin1'), undefined],
  ['no type at all', Buffer.from('é'), 'é'],
  ['application/json; charset=utf-16', wide(), '{"a":1}'],
  ['application/json; charset=UTF-16', wide().swap16(), undefined],
  ['application/json', Buffer.from([0xff, 0xd8, 0xff, 0]), undefined],
  ['application/vnd.sqlite3', Buffer.from('SQLite format 3\0'), undefined],
])('a reply of %s is read whole, or left as a file', (type, body, text) => {
  const read = replyBodyOf({ status: 200, url: '', headers: { 'content-type': type }, body })
  expect(read).toMatchObject(text === undefined ? { type: 'file', bytes: body } : { type: 'text', text })
})
