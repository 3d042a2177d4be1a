/**
 * The tables, written once for both dialects. After a change here, run `npm run migrations`.
 * Times are milliseconds since 1970, and structured values are JSON text.
 */
import { sql } from 'drizzle-orm'
import type { index, primaryKey, sqliteTable, uniqueIndex } from 'drizzle-orm/sqlite-core'
import { blob, integer, text } from 'drizzle-orm/sqlite-core'

export const sqliteColumns = {
  text: (name = '') => text(name),
  number: () => integer({ mode: 'number' }),
  bytes: () => blob({ mode: 'buffer' }),
}

/** drizzle has no types common to both dialects, so PostgreSQL's builders pass under SQLite's. */
export type SqlDialect = typeof sqliteColumns & {
  table: typeof sqliteTable
  index: typeof index
  uniqueIndex: typeof uniqueIndex
  primaryKey: typeof primaryKey
}

export type Tables = ReturnType<typeof defineTables>

export function defineTables(dialect: SqlDialect) {
  const { table, index, uniqueIndex, primaryKey } = dialect
  const text = () => dialect.text().notNull()
  const number = () => dialect.number().notNull()
  /** The key or person that a row belongs to. Empty for a shared credential. */
  const principalId = () => dialect.text('key_id').notNull()

  return {
    revisions: table('revisions', {
      id: number().primaryKey(),
      at: number(),
      actor: text(),
      summary: text(),
      sources: number(),
      tools: number(),
      manifest: text(),
    }),
    revisionParts: table(
      'revision_parts',
      { kind: text(), id: text(), lastRevision: dialect.number() },
      (t) => [primaryKey({ columns: [t.kind, t.id] })],
    ),
    editions: table('editions', {
      id: text().primaryKey(),
      stagedAt: number(),
      complete: number(),
      facts: text(),
      definitions: text(),
      /** An MCP server's newest list. It alone may change. */
      resources: dialect.text(),
    }),
    tools: table(
      'tools',
      { id: text().primaryKey(), edition: text(), listing: text(), operation: text() },
      (t) => [index('tools_edition').on(t.edition)],
    ),
    searchSegments: table('search_segments', {
      id: text().primaryKey(),
      edition: text(),
      version: text(),
      bytes: dialect.bytes().notNull(),
    }),
    sourceStates: table('source_states', {
      source: text().primaryKey(),
      state: text(),
      cause: text(),
      at: number(),
      /** Each new value has every replica restart the source's server. */
      generation: dialect.text(),
    }),
    sourceLogs: table(
      'source_logs',
      { source: text(), at: number(), id: text(), replica: text(), level: text(), text: text() },
      (t) => [primaryKey({ columns: [t.source, t.at, t.id] })],
    ),
    keys: table(
      'keys',
      {
        id: text().primaryKey(),
        name: text(),
        hash: text(),
        grants: text(),
        createdAt: number(),
        expiresAt: dialect.number(),
        revokedAt: dialect.number(),
      },
      (t) => [
        uniqueIndex('keys_hash').on(t.hash),
        uniqueIndex('keys_name').on(t.name).where(sql`revoked_at is null`),
      ],
    ),
    people: table('people', {
      id: text().primaryKey(),
      profile: text(),
      refreshToken: dialect.text(),
      signedInAt: number(),
      confirmedAt: dialect.number(),
      endedAt: number(),
    }),
    consoleSessions: table(
      'console_sessions',
      { hash: text().primaryKey(), principalId: principalId(), createdAt: number(), expiresAt: number() },
      (t) => [index('console_sessions_key').on(t.principalId)],
    ),
    secrets: table(
      'secrets',
      {
        sourceId: dialect.text('source').notNull(),
        scheme: text(),
        principalId: principalId(),
        sealed: text(),
        origins: text(),
        updatedAt: number(),
      },
      (t) => [primaryKey({ columns: [t.sourceId, t.scheme, t.principalId] })],
    ),
    results: table(
      'results',
      {
        id: text().primaryKey(),
        principalId: principalId(),
        tool: text(),
        mediaType: text(),
        size: number(),
        expiresAt: number(),
        body: dialect.bytes().notNull(),
      },
      (t) => [index('results_expiry').on(t.expiresAt)],
    ),
    resultParts: table(
      'result_parts',
      { resultId: text(), position: number(), body: dialect.bytes().notNull() },
      (t) => [primaryKey({ columns: [t.resultId, t.position] })],
    ),
    sessions: table(
      'sessions',
      {
        id: text().primaryKey(),
        principalId: principalId(),
        tools: text(),
        version: number(),
        listed: number(),
        expiresAt: number(),
      },
      (t) => [index('sessions_key').on(t.principalId, t.expiresAt)],
    ),
    endedSessions: table(
      'ended_sessions',
      { id: text().primaryKey(), principalId: principalId(), startedAt: number() },
      (t) => [index('ended_sessions_key').on(t.principalId, t.startedAt)],
    ),
    approvals: table(
      'approvals',
      {
        id: text().primaryKey(),
        principalId: principalId(),
        caller: text(),
        /** Of the caller, the tool, the arguments and where they go. */
        fingerprint: text(),
        tool: text(),
        arguments: text(),
        request: text(),
        requestForCaller: text(),
        rule: text(),
        adminOnly: number(),
        /** The secret that an answer to its form must have. */
        form: text(),
        state: text(),
        approver: dialect.text(),
        reason: dialect.text(),
        createdAt: number(),
        expiresAt: number(),
      },
      (t) => [
        index('approvals_call').on(t.fingerprint),
        index('approvals_form').on(t.form),
        index('approvals_key').on(t.principalId),
      ],
    ),
    /** What a key or person has allowed one OAuth client. */
    clientGrants: table(
      'client_grants',
      {
        id: text().primaryKey(),
        principalId: principalId(),
        principalName: text(),
        /** Of the client's id, which may be long. */
        clientHash: text(),
        clientName: text(),
        /** The host that publishes the client's metadata document. Null for a client that registered itself. */
        clientHost: dialect.text(),
        redirectUri: text(),
        resource: text(),
        route: text(),
        codeHash: text(),
        codeChallenge: text(),
        /** Of the part that all its refresh tokens share. Null until the code is redeemed. */
        chainHash: dialect.text(),
        createdAt: number(),
        refreshedAt: number(),
        expiresAt: number(),
      },
      (t) => [
        uniqueIndex('client_grants_code').on(t.codeHash),
        uniqueIndex('client_grants_chain').on(t.chainHash),
        index('client_grants_key').on(t.principalId),
      ],
    ),
    clientTokens: table(
      'client_tokens',
      {
        hash: text().primaryKey(),
        grantId: text(),
        /** Where an access token works. Null for a refresh token. */
        route: dialect.text(),
        createdAt: number(),
        /** Null for a refresh token that has not been used. */
        expiresAt: dialect.number(),
      },
      (t) => [index('client_tokens_grant').on(t.grantId)],
    ),
    questions: table(
      'questions',
      {
        /** The secret that an answer must have. */
        id: text().primaryKey(),
        principalId: principalId(),
        /** Of the request during which the server asked. */
        fingerprint: text(),
        tool: dialect.text(),
        /** What another replica needs to go on with the call, if it can. */
        resume: dialect.text(),
        answer: dialect.text(),
        isTaken: number(),
        /** What came after the answer, for a 2026 client to collect. */
        outcome: dialect.text(),
        expiresAt: number(),
      },
      (t) => [index('questions_expiry').on(t.expiresAt)],
    ),
    consents: table(
      'consents',
      {
        id: text().primaryKey(),
        principalId: principalId(),
        actor: text(),
        browser: text(),
        source: text(),
        pending: text(),
        returnTo: dialect.text(),
        expiresAt: number(),
      },
      (t) => [index('consents_key').on(t.principalId, t.expiresAt)],
    ),
    counters: table('counters', { name: text().primaryKey(), count: number(), expiresAt: number() }),
    calls: table(
      'calls',
      {
        at: number(),
        requestId: text(),
        principalId: principalId(),
        key: text(),
        client: text(),
        view: text(),
        family: text(),
        tool: text(),
        outcome: text(),
        status: dialect.number(),
        durationMs: number(),
        bytes: number(),
        arguments: dialect.text(),
        id: dialect.text(),
        reason: dialect.text(),
        script: dialect.text(),
        method: dialect.text(),
        path: dialect.text(),
        rule: dialect.text(),
        approver: dialect.text(),
      },
      (t) => [uniqueIndex('calls_at_id').on(t.at, t.id)],
    ),
    events: table('events', { at: number(), actor: text(), action: text(), subject: text() }, (t) => [
      index('events_at').on(t.at),
    ]),
    pageReads: table(
      'page_reads',
      { key: text(), client: text(), view: text(), firstPages: number(), laterPages: number(), at: number() },
      (t) => [primaryKey({ columns: [t.key, t.client, t.view] })],
    ),
    searches: table(
      'searches',
      {
        id: text().primaryKey(),
        at: number(),
        principalId: principalId(),
        words: text(),
        results: text(),
        called: dialect.text(),
      },
      (t) => [index('searches_key').on(t.principalId, t.at)],
    ),
    lessons: table(
      'lessons',
      { tool: text(), principalId: principalId(), words: text(), at: number() },
      (t) => [
        primaryKey({ columns: [t.tool, t.principalId, t.words] }),
        index('lessons_key').on(t.principalId, t.at),
      ],
    ),
    memos: table('memos', { name: text().primaryKey(), value: text() }),
  }
}
