/** How a source's certificates are given, stored and shown. */
import { generateKeyPairSync, X509Certificate } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { privateCa } from './harness/certificates.ts'
import { ORCHARD } from './harness/documents.ts'
import { sandbox } from './harness/sandbox.ts'

const ca = privateCa('root')
const client = ca.sign('client')
const KEY_LINE = client.key.split('\n')[2]
const CLEAN = { ca: ca.cert, clientCert: client.cert, clientKey: `\${ORCHARD_CLIENT_KEY}` }

async function imported(files) {
  const box = sandbox()
  const flags = Object.entries(files).flatMap(([flag, content]) => [`--${flag}`, box.write(flag, content)])
  const result = await box.run(['import', box.write('orchard.json', ORCHARD), ...flags])
  return { box, ...result, settings: (await box.json(['sources']))[0]?.settings }
}

test.each([
  ['clean files', { ca: ca.cert, 'client-cert': client.cert, 'client-key': client.key }],
  [
    'one file for both, and DER',
    { ca: new X509Certificate(ca.cert).raw, 'client-cert': client.key + client.cert },
  ],
  [
    'Windows files with notes',
    {
      ca: `\ufeffBag Attributes\n${ca.cert}${client.key}`.replaceAll('\n', '\r\n'),
      'client-cert': client.cert,
      'client-key': client.key.replaceAll('\n', '\r\n'),
    },
  ],
])('%s give the same source, and the key is in no output and no plain file', async (_, files) => {
  const { box, settings } = await imported(files)
  expect(settings).toEqual(CLEAN)
  const stored = readdirSync(box.data).map((file) => readFileSync(join(box.data, file), 'latin1'))
  const shown = [
    await box.ok(['export']),
    await box.ok(['configure', 'orchard', '--unset', 'client-cert,client-key', '--json']),
  ]
  expect([...stored, ...shown].join()).not.toContain(KEY_LINE)
})

test.each([
  [{ 'client-cert': client.cert }, '--client-key'],
  [{ 'client-cert': ca.cert, 'client-key': client.key }, 'is not the key of the client certificate'],
  [
    { 'client-cert': client.cert, 'client-key': client.key.replaceAll('PRIVATE', 'ENCRYPTED PRIVATE') },
    'has a passphrase',
  ],
  [{ ca: client.key }, 'has no certificate'],
  [{ ca: Buffer.from([0x30, 0x82, 1, 2]) }, 'openssl pkcs12'],
])('wrong files are refused with their cause %#', async (files, cause) => {
  const { code, stderr, settings } = await imported(files)
  expect([code, settings]).toEqual([1, undefined])
  expect(stderr).toContain(cause)
  expect(stderr).not.toContain(KEY_LINE)
})

test('an export applies again without the key, and elsewhere with the key in its variable', async () => {
  const { box } = await imported({ ca: ca.cert, 'client-cert': client.cert + client.key })
  const file = join(box.folder, 'toolprism.yaml')
  await box.ok(['export', file])
  expect((await box.json(['apply', file])).published).toBe(false)
  const other = sandbox()
  expect((await other.run(['apply', file])).stderr).toContain('ORCHARD_CLIENT_KEY is not set')
  await other.ok(['apply', file], { env: { ORCHARD_CLIENT_KEY: client.key.replaceAll('\n', '\\n') } })
  expect((await other.json(['sources']))[0].settings).toEqual(CLEAN)
})

test('a short key that is given in place of its path is not repeated, and a missing path is', async () => {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  const key = privateKey.export({ type: 'pkcs8', format: 'der' }).toString('base64')
  const box = sandbox()
  const errorFor = async (value) =>
    (await box.run(['import', box.write('orchard.json', ORCHARD), '--client-key', value])).stderr
  const error = await errorFor(key)
  expect(error).toContain('The file of clientKey')
  expect(error).not.toContain(key.slice(50, 80))
  expect(await errorFor('secrets/client_key')).toContain('secrets/client_key')
})
