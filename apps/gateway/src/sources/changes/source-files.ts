/** The settings whose values are files: an overlay, and certificates. Their contents are stored, not their paths. */

import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto'
import {
  decodeText,
  MAX_FILE_SETTING,
  readOverlay,
  type SourceSettings,
  ToolprismError,
  throwWithPrefix,
} from '@toolprism/catalog'
import { type HostEnvironment, resolvePath } from '../../config/host-access.ts'
import { readLocal } from '../documents/read-document.ts'

export const FILE_SETTINGS = ['overlay', 'ca', 'clientCert', 'clientKey'] as const
export type FileSetting = (typeof FILE_SETTINGS)[number]
type FileSettings = Pick<SourceSettings, FileSetting>

const CERTIFICATE = /-----BEGIN CERTIFICATE-----([^-]*)-----END CERTIFICATE-----/g
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----/
/** A longer one is more likely a key in base64. */
const MAX_SHOWN_PATH = 200
/** An elliptic-curve key in base64. */
const SHORT_KEY = /^[A-Za-z\d+/]{40,}=*$/
const DER_SEQUENCE = Buffer.from([0x30, 0x82])

export async function readFileSetting(
  setting: FileSetting,
  path: string,
  from: Omit<HostEnvironment, 'env'>,
): Promise<string> {
  // No message may repeat a key that was given in the place of its file.
  if (path.includes('-----') || path.includes('\n')) throw refusal(setting, 'takes the path of a file here')
  try {
    const bytes = await readLocal(resolvePath(path, from), {
      bytes: MAX_FILE_SETTING,
      what: 'is too large: it',
      flag: 'fixed',
    })
    const isBinary = setting !== 'overlay' && bytes.subarray(0, 2).equals(DER_SEQUENCE)
    return isBinary ? certificateOfDer(bytes) : decodeText(bytes)
  } catch (error) {
    const mayBeKey = path.length > MAX_SHOWN_PATH || SHORT_KEY.test(path)
    throwWithPrefix(mayBeKey ? `The file of ${setting}` : path, error)
  }
}

/** Windows exports a certificate this way. */
function certificateOfDer(bytes: Buffer): string {
  try {
    return new X509Certificate(bytes).toString()
  } catch {
    throw new ToolprismError(
      'invalid',
      'is not PEM text. Convert a .p12 or .pfx file with "openssl pkcs12 -in FILE -nodes -out client.pem".',
    )
  }
}

/**
 * The given certificates and key, each as plain PEM. A key in the certificate's file becomes `clientKey`, so that it is
 * encrypted. A key that is as `stored` has it is left alone: it may be under a lost master key.
 */
export function withCleanTls<Settings extends FileSettings>(
  given: Settings,
  stored: FileSettings = {},
): Settings {
  const clean = { ...given }
  const isNew = (setting: FileSetting): boolean =>
    given[setting] !== undefined && given[setting] !== stored[setting]
  if (given.ca !== undefined && isNew('ca')) clean.ca = certificatesIn(given.ca, 'ca')
  if (given.clientCert !== undefined && isNew('clientCert')) {
    clean.clientCert = certificatesIn(given.clientCert, 'clientCert')
    if (!isNew('clientKey') && PRIVATE_KEY.test(given.clientCert)) clean.clientKey = given.clientCert
  }
  if (clean.clientCert === stored.clientCert && clean.clientKey === stored.clientKey) return clean
  if (clean.clientCert === undefined && clean.clientKey === undefined) return clean
  if (clean.clientKey === undefined)
    throw refusal('clientKey', 'is needed with a client certificate (--client-key)')
  if (clean.clientCert === undefined)
    throw refusal('clientCert', 'is needed with a client key (--client-cert)')
  const key = keyIn(clean.clientKey)
  if (!new X509Certificate(clean.clientCert).checkPrivateKey(key))
    throw refusal(
      'clientKey',
      "is not the key of the client certificate. In a chain, the client's own comes first",
    )
  return { ...clean, clientKey: String(key.export({ type: 'pkcs8', format: 'pem' })) }
}

/** A variable often has `\n` in place of its line breaks. */
function withLineBreaks(text: string): string {
  return text.replace(/\\r|\\n/g, '\n').replace(/^[ \t]+/gm, '')
}

function certificatesIn(text: string, setting: FileSetting): string {
  const blocks = [...withLineBreaks(text).matchAll(CERTIFICATE)]
  if (blocks.length === 0)
    throw refusal(setting, 'has no certificate. One starts with -----BEGIN CERTIFICATE-----')
  try {
    return blocks
      .map(([, base64 = '']) => new X509Certificate(Buffer.from(base64, 'base64')).toString())
      .join('')
  } catch {
    throw refusal(setting, 'has a damaged certificate')
  }
}

function keyIn(text: string): KeyObject {
  if (text.includes('ENCRYPTED'))
    throw refusal(
      'clientKey',
      'has a passphrase. Remove it with "openssl pkey -in FILE -out key.pem": the gateway encrypts the key itself',
    )
  try {
    return createPrivateKey(withLineBreaks(text))
  } catch {
    throw refusal('clientKey', 'has no private key as PEM text')
  }
}

/** Before the document is read, so that a source which is out of reach is not given a broken one. */
export async function checkOverlay({ overlay }: FileSettings, isServer: boolean): Promise<void> {
  if (overlay === undefined) return
  if (isServer) throw refusal('overlay', 'corrects a document, and an MCP server has none')
  await readOverlay(overlay)
}

function refusal(setting: FileSetting, problem: string): ToolprismError {
  return new ToolprismError('invalid', `${setting} ${problem}.`, { fields: [{ path: [setting], problem }] })
}
