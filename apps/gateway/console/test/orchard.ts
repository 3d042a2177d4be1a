import { api, HARBOUR, inQuery, jsonBody, ORCHARD } from '../../test/harness/documents.ts'
import { asChildProcess, sandbox } from '../../test/harness/sandbox.ts'
import { standIn } from '../../test/harness/stand-in.ts'

export const SECRET = 'pear-tree-4711'

const GRAFTING = api({
  'POST /grafts': {
    operationId: 'graftTree',
    summary: 'Graft a tree',
    parameters: [{ ...inQuery('note'), description: 'Written on the label' }],
    requestBody: jsonBody(
      {
        rootstock: { type: 'integer', format: 'int64' },
        wax: { type: 'boolean' },
        scions: { type: 'array', items: { type: 'string' } },
      },
      ['rootstock'],
    ),
  },
})

/** A gateway with two working sources and an empty one. The orchard has a credential. */
export async function orchardGateway() {
  const upstream = await standIn((_request, response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end('{"id":9007199254740993}'),
  )
  const box = sandbox({}, asChildProcess())
  const files = [
    box.write('orchard.json', { ...ORCHARD, paths: { ...ORCHARD.paths, ...GRAFTING.paths } }),
    box.write('harbour.json', HARBOUR),
    box.write('fallow.json', api({}, { info: { title: 'Fallow field', version: '1' } })),
  ]
  await box.ok(['import', ...files, '--base-url', upstream.url])
  const gateway = await box.serve()
  await gateway.api('PUT', '/sources/orchard/secret', { secret: SECRET })
  return { box, gateway, upstream }
}
