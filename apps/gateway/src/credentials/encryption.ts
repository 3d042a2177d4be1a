/** Values at rest are JWEs under the master key. Many commands touch none, so jose is loaded with the first. */

import { type MasterKey, wrongMasterKey } from './master-key.ts'

export async function encrypt(value: object, key: MasterKey): Promise<string> {
  const { CompactEncrypt } = await import('jose/jwe/compact/encrypt')
  return new CompactEncrypt(Buffer.from(JSON.stringify(value)))
    .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
    .encrypt(await key('seal'))
}

export async function decrypt<T>(sealed: string, key: MasterKey): Promise<T> {
  const { compactDecrypt } = await import('jose/jwe/compact/decrypt')
  const allowed = { keyManagementAlgorithms: ['dir'], contentEncryptionAlgorithms: ['A256GCM'] }
  const { plaintext } = await compactDecrypt(sealed, await key('open'), allowed).catch(() => {
    throw wrongMasterKey()
  })
  return JSON.parse(Buffer.from(plaintext).toString())
}
