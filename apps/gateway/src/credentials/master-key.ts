import { hkdfSync, randomBytes } from 'node:crypto'
import { existsSync, linkSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf, ToolprismError } from '@toolprism/catalog'
import { giveToFolderOwner } from '@toolprism/catalog/store'
import type { Settings } from '../config/settings.ts'

const KEY_FILE = 'master.key'
const MIN_KEY_LENGTH = 16
const HOW_TO_MAKE = 'openssl rand -base64 32'
export const MASTER_KEY_ADVICE = `Restore TOOLPRISM_MASTER_KEY or ${KEY_FILE} in the data folder. If the key is lost, run "toolprism secret remove-unreadable" and set the credentials again.`

/** The key that secrets are encrypted under. It is read at first use, and made only for sealing. */
export type MasterKey = (use: 'seal' | 'open') => Promise<Uint8Array>

/** There is no key, or it failed to decrypt. A key that cannot be read, or is too short, is another error. */
export class KeyMismatchError extends ToolprismError {}

type KeySettings = Pick<Settings, 'data' | 'masterKey' | 'databaseUrl'>

export function masterKeyFile({ data }: KeySettings): string {
  return join(data, KEY_FILE)
}

function hasMasterKey(settings: KeySettings): boolean {
  if (settings.masterKey !== undefined) return true
  try {
    // A link counts also while its target is out of reach.
    return lstatSync(masterKeyFile(settings), { throwIfNoEntry: false }) !== undefined
  } catch (error) {
    throw unreadableKey(error)
  }
}

export function masterKey(settings: KeySettings): MasterKey {
  const { data, masterKey: given, databaseUrl } = settings
  const file = masterKeyFile(settings)
  let key: Uint8Array | undefined
  return async (use) => {
    if (key) return key
    if (!hasMasterKey(settings)) {
      // A file that one replica made for itself would be of no use to the others.
      if (databaseUrl) {
        const need =
          'On PostgreSQL, credentials need TOOLPRISM_MASTER_KEY, the same for every replica and command.'
        throw new KeyMismatchError('unavailable', `${need} For a new database: ${HOW_TO_MAKE}`)
      }
      if (use === 'open') throw missingMasterKey(file)
      createOnce(data, file)
    }
    const text = given ?? readKeyFile(file)
    if (text.length < MIN_KEY_LENGTH) {
      throw new ToolprismError(
        'invalid',
        `The master key must have at least ${MIN_KEY_LENGTH} characters. Make one with: ${HOW_TO_MAKE}`,
      )
    }
    key = new Uint8Array(hkdfSync('sha256', text, '', 'toolprism secrets', 32))
    return key
  }
}

function readKeyFile(file: string): string {
  try {
    return readFileSync(file, 'utf8').trim()
  } catch (error) {
    throw unreadableKey(error)
  }
}

function unreadableKey(cause: unknown): ToolprismError {
  return new ToolprismError('unavailable', `The master key cannot be read: ${messageOf(cause)}`)
}

/** A link appears whole or not at all, so two processes that start at once agree on one key. */
function createOnce(folder: string, file: string): void {
  const draft = `${file}.${randomBytes(6).toString('hex')}`
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  try {
    writeFileSync(draft, `${randomBytes(32).toString('base64')}\n`, { mode: 0o600, flush: true })
    giveToFolderOwner(draft)
    linkSync(draft, file)
  } catch (error) {
    if (!existsSync(file)) throw error
  } finally {
    rmSync(draft, { force: true })
  }
}

function missingMasterKey(file: string): ToolprismError {
  const problem = `The master key of the stored credentials is missing: there is no ${file}.`
  return new KeyMismatchError('unavailable', `${problem} ${MASTER_KEY_ADVICE}`)
}

export function wrongMasterKey(): ToolprismError {
  const problem = 'This database has another master key: the given key cannot decrypt the stored data.'
  return new KeyMismatchError('unavailable', `${problem} ${MASTER_KEY_ADVICE}`)
}
