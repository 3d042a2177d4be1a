import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { bodyOf, SEEDED, toolOf } from './compiled.ts'

const text = fc.string({ unit: 'grapheme' })
const [STRING, FILE] = [{ type: 'string' }, { type: 'string', format: 'binary' }]
const object = (properties) => ({ type: 'object', properties })
const asForm = ({ body, headers }) => new Response(body, { headers }).formData()

describe('read back by the platform’s own parser', () => {
  test('a form has each field and each item of a list', async () => {
    const schema = object({ note: STRING, tags: { type: 'array', items: STRING } })
    const { request } = toolOf('POST /a', bodyOf('application/x-www-form-urlencoded', schema))
    await fc.assert(
      fc.asyncProperty(text, fc.array(text), async (note, tags) => {
        const form = await asForm(request({ note, tags }))
        expect([...form]).toEqual([['note', note], ...tags.map((tag) => ['tags', tag])])
      }),
      SEEDED,
    )
  })

  test('a multipart body has its text, its JSON and every byte of its files', async () => {
    const schema = object({
      note: STRING,
      facts: object({ n: { type: 'integer' } }),
      files: { type: 'array', items: FILE },
    })
    const { request } = toolOf('POST /a', bodyOf('multipart/form-data', schema))
    await fc.assert(
      fc.asyncProperty(text, fc.integer(), fc.array(fc.uint8Array()), async (note, n, files) => {
        const encoded = files.map((bytes) => Buffer.from(bytes).toString('base64'))
        const form = await asForm(request({ note, facts: { n }, files: encoded }))
        const arrived = await Promise.all(
          form.getAll('files').map(async (file) => new Uint8Array(await file.arrayBuffer())),
        )
        expect([form.get('note'), form.get('facts'), arrived]).toEqual([note, JSON.stringify({ n }), files])
      }),
      { ...SEEDED, numRuns: 100 },
    )
  })

  test('a data URL gives a file its type and name', async () => {
    const { request } = toolOf('POST /a', bodyOf('multipart/form-data', object({ photo: FILE })))
    const photo = (await asForm(request({ photo: 'data:image/png;name=a.png;base64,aGk=' }))).get('photo')
    expect([photo.name, photo.type, await photo.text()]).toEqual(['a.png', 'image/png', 'hi'])
    expect(() => request({ photo: 'not base64!' })).toThrow('photo must be base64')
  })
})

describe('a body on a GET', () => {
  const operation = bodyOf('application/json', object({ query: STRING }))

  test('is sent under OpenAPI 3.1, which permits it', () => {
    expect(String(toolOf('GET /a', operation).request({ query: 'x' }).body)).toBe('{"query":"x"}')
  })

  test('is ignored under OpenAPI 3.0, which says so', () => {
    expect(toolOf('GET /a', operation, { openapi: '3.0.3' }).listing.inputSchema.properties).toEqual({})
  })
})

describe('Swagger 2.0', () => {
  const list = (place, collectionFormat) => ({
    name: 'c',
    in: place,
    type: 'array',
    items: STRING,
    collectionFormat,
  })

  test.each([
    [undefined, 'c=a,b'],
    ['ssv', 'c=a%20b'],
    ['tsv', 'c=a%09b'],
    ['pipes', 'c=a%7Cb'],
    ['multi', 'c=a&c=b'],
  ])('joins a list as its collectionFormat %s says, in a query and in a form', (format, pairs) => {
    const send = (place) =>
      toolOf('POST /a', { parameters: [list(place, format)] }, { swagger: '2.0' }).request({ c: ['a', 'b'] })
    expect([send('query').target, String(send('formData').body)]).toEqual([`/a?${pairs}`, pairs])
  })

  test('sends a file field as multipart, under the base path', async () => {
    const parameters = [{ name: 'scan', in: 'formData', type: 'file', required: true }]
    const { request } = toolOf('POST /a', { parameters }, { swagger: '2.0', basePath: '/v1/' })
    const sent = request({ scan: 'aGk=' })
    expect([sent.origin + sent.target, await (await asForm(sent)).get('scan').text()]).toEqual([
      'https://api.test/v1/a',
      'hi',
    ])
    expect(() => request({})).toThrow('scan: is required')
  })
})

const SHEET = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet'
const BYTES = { type: 'string', format: 'binary' }

test.each([
  [SHEET, undefined, 'aGk=', SHEET, 'hi'],
  ['application/vnd.sqlite3', undefined, 'aGk=', 'application/vnd.sqlite3', 'hi'],
  ['application/x-ndjson', undefined, '{}\n', 'application/x-ndjson', '{}\n'],
  ['text/plain; charset=iso-8859-1', undefined, 'é', 'text/plain; charset=utf-8', 'é'],
  [
    'multipart/mixed',
    { type: 'string' },
    '--b1\r\n\r\n--b1--',
    'multipart/mixed; boundary="b1"',
    '--b1\r\n\r\n--b1--',
  ],
  [
    'application/x-www-form-urlencoded',
    { type: 'array' },
    { a: 1 },
    'application/x-www-form-urlencoded',
    'a=1',
  ],
])('a whole body of %s is sent as what its label says', (type, schema, body, label, sent) => {
  const request = toolOf('POST /files', bodyOf(type, schema)).request({ body })
  expect([request.headers['content-type'], request.body.toString()]).toEqual([label, sent])
})

test('a Swagger file that may also be sent as JSON is sent as bytes', () => {
  const consumes = ['application/json', 'application/octet-stream']
  const parameters = [{ name: 'file', in: 'body', schema: BYTES }]
  const { headers } = toolOf('POST /files', { consumes, parameters }, { swagger: '2.0' }).request({
    body: 'aGk=',
  })
  expect(headers['content-type']).toBe('application/octet-stream')
})

test('the parts of a map of files are files', () => {
  const tool = toolOf('POST /files', bodyOf('multipart/form-data', { additionalProperties: BYTES }))
  expect(tool.request({ body: { a: 'aGk=' } }).body.toString()).toMatch(/filename="a".*\r\n\r\nhi\r\n/s)
})
