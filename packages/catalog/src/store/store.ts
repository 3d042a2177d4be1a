/**
 * The database, as operations named for the domain. One set of queries serves both dialects. A change to keys,
 * secrets or revisions is a transaction. Every other operation is safe to interleave and to interrupt.
 */

import { DrizzleQueryError } from 'drizzle-orm'
import type { Clock } from '../model/clock.ts'
import { isProgrammingError, messageOf, ToolprismError } from '../model/errors.ts'
import { ActivityStore } from './activity.ts'
import { ApprovalStore } from './approvals.ts'
import { ClientGrantStore } from './client-grants.ts'
import { type DatabaseConnection, isDiskFull } from './connection.ts'
import { ConsentStore } from './consents.ts'
import { CounterStore } from './counters.ts'
import { DatabaseStore } from './database.ts'
import { EditionStore } from './editions.ts'
import { KeyStore } from './keys.ts'
import { LearningStore } from './learning.ts'
import { PersonStore } from './people.ts'
import { QuestionStore } from './questions.ts'
import { ResultTable } from './results.ts'
import { type ManifestCodec, RevisionStore } from './revisions.ts'
import { SecretStore } from './secrets.ts'
import { SegmentStore } from './segments.ts'
import { SessionStore } from './sessions.ts'
import { SourceLogStore } from './source-logs.ts'
import { SourceStateStore } from './source-states.ts'

export type StoreLocation = { file: string } | { url: string }

export interface Store {
  dialect: DatabaseConnection['dialect']
  revisions: RevisionStore
  editions: EditionStore
  segments: SegmentStore
  sourceStates: SourceStateStore
  sourceLogs: SourceLogStore
  keys: KeyStore
  people: PersonStore
  secrets: SecretStore
  results: ResultTable
  sessions: SessionStore
  approvals: ApprovalStore
  clientGrants: ClientGrantStore
  questions: QuestionStore
  consents: ConsentStore
  counters: CounterStore
  activity: ActivityStore
  learning: LearningStore
  database: DatabaseStore
  /** See `DatabaseConnection.transaction`. `work` must write only through the store that it is given. */
  transaction<T>(work: (store: Store) => Promise<T>): Promise<T>
  close(): Promise<void>
}

/** Opens the database, creating and migrating it as needed. `migrations` holds a folder per dialect. */
export async function openStore(
  location: StoreLocation,
  migrations: string,
  clock: Clock,
  codec?: ManifestCodec,
): Promise<Store> {
  return storeOn(await connectDatabase(location, migrations, clock).catch(throwUnavailable), codec)
}

function storeOn(connection: DatabaseConnection, codec: ManifestCodec | undefined): Store {
  return {
    dialect: connection.dialect,
    revisions: withDatabaseErrors(new RevisionStore(connection, codec)),
    editions: withDatabaseErrors(new EditionStore(connection)),
    segments: withDatabaseErrors(new SegmentStore(connection)),
    sourceStates: withDatabaseErrors(new SourceStateStore(connection)),
    sourceLogs: withDatabaseErrors(new SourceLogStore(connection)),
    keys: withDatabaseErrors(new KeyStore(connection)),
    people: withDatabaseErrors(new PersonStore(connection)),
    secrets: withDatabaseErrors(new SecretStore(connection)),
    results: withDatabaseErrors(new ResultTable(connection)),
    sessions: withDatabaseErrors(new SessionStore(connection)),
    approvals: withDatabaseErrors(new ApprovalStore(connection)),
    clientGrants: withDatabaseErrors(new ClientGrantStore(connection)),
    questions: withDatabaseErrors(new QuestionStore(connection)),
    consents: withDatabaseErrors(new ConsentStore(connection)),
    counters: withDatabaseErrors(new CounterStore(connection)),
    activity: withDatabaseErrors(new ActivityStore(connection)),
    learning: withDatabaseErrors(new LearningStore(connection)),
    database: withDatabaseErrors(new DatabaseStore(connection)),
    transaction: (work) =>
      connection.transaction((inner) => work(storeOn(inner, codec))).catch(throwQueryError),
    close: connection.close,
  }
}

async function connectDatabase(
  location: StoreLocation,
  migrations: string,
  clock: Clock,
): Promise<DatabaseConnection> {
  if ('url' in location)
    return (await import('./postgres.ts')).connectPostgres(location.url, migrations, clock)
  return (await import('./sqlite.ts')).connectSqlite(location.file, migrations, clock)
}

/** Turns the database's failures, in every operation, into errors that a caller may see. */
function withDatabaseErrors<T extends object>(operations: T): T {
  return new Proxy(operations, {
    get(target, name) {
      const member: unknown = Reflect.get(target, name)
      if (typeof member !== 'function') return member
      return (...parameters: unknown[]) => member.apply(target, parameters).catch(throwQueryError)
    },
  })
}

/** drizzle's own error quotes the query's values, which must reach no log or caller. Only its cause goes on. */
function throwQueryError(error: unknown): never {
  const cause = error instanceof DrizzleQueryError ? error.cause : error
  if (isProgrammingError(cause)) throw cause
  throwUnavailable(cause)
}

function throwUnavailable(cause: unknown): never {
  if (cause instanceof ToolprismError) throw cause
  const message = isDiskFull(cause)
    ? 'The disk that holds the database is full. Nothing stored was harmed. Free some space and try again.'
    : `The database cannot be used: ${messageOf(cause)}`
  throw new ToolprismError('unavailable', message, { cause })
}
