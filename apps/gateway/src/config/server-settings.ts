/** The settings for what the gateway stores, where it listens and what it serves. */

import { join } from 'node:path'
import {
  duration,
  durationOrZero,
  integer,
  level,
  list,
  path,
  postgres,
  setting,
  size,
  text,
  toggle,
  topic,
  url,
} from './setting-types.ts'

export const SERVER_SETTINGS = {
  ...topic('Storage', {
    data: setting(
      'data',
      { ...path, placeholder: 'dir' },
      join('~', '.toolprism'),
      'the data folder, which holds toolprism.db, master.key and first-keys.env',
    ),
    databaseUrl: setting(
      'database-url',
      postgres,
      undefined,
      'use this PostgreSQL database instead of SQLite',
    ),
  }),

  ...topic('Server', {
    host: setting('host', text('address'), '127.0.0.1', 'the address to listen on'),
    port: setting('port', integer(0, 65_535), '8787', 'the port to listen on'),
    noAuth: toggle('no-auth', 'serve without keys; allowed only on a loopback address'),
    publicUrl: setting(
      'public-url',
      url,
      undefined,
      'the URL that clients use when the gateway is behind a proxy',
    ),
    allowedHosts: setting(
      'allowed-hosts',
      list('names'),
      '',
      'additional host names to accept in the Host header',
    ),
    corsOrigins: setting(
      'cors-origins',
      list('origins'),
      '',
      'web origins that may call the gateway from a browser',
    ),
    trustProxy: toggle('trust-proxy', "read the client's IP address from X-Forwarded-For"),
    drain: setting(
      'drain',
      durationOrZero,
      '0',
      'how long to keep serving after a stop signal, while /readyz fails',
    ),
  }),

  ...topic('Catalog', {
    noStarter: toggle('no-starter', 'do not add the starter APIs to a new catalog'),
    config: setting('config', path, undefined, 'a catalog file to apply at startup'),
    prune: toggle('prune', 'remove everything that is not in the catalog file'),
    history: setting(
      'history',
      integer(2, 1000),
      '20',
      'how many catalog revisions to keep; saved in the database',
    ),
    maxDocument: setting(
      'max-document',
      size(),
      '128MB',
      'maximum size of an imported document, with the files that it refers to',
    ),
  }),

  ...topic('Clients and search', {
    listTtl: setting('list-ttl', durationOrZero, '5min', 'how long clients may cache a list'),
    noAutoMode: toggle(
      'no-auto-mode',
      'turn off auto mode: every client gets the full tool list, however long',
    ),
    clientProfiles: setting(
      'client-profiles',
      path,
      undefined,
      'a JSON or YAML file of client profiles for auto mode',
    ),
    noLearning: toggle(
      'no-learning',
      'do not store searches, and rank results without what search has learned',
    ),
  }),

  ...topic('Logs', {
    logLevel: setting(
      'log-level',
      level,
      'info',
      'the lowest level to log: debug, info, warn, error or silent',
    ),
    logArguments: toggle('log-arguments', "store each call's arguments in the call log"),
    retention: setting('retention', duration, '30d', 'how long to keep the call log; saved in the database'),
    sourceLog: setting(
      'source-log',
      integer(0, 100_000),
      '1000',
      "how many lines of each MCP server's log to keep; saved in the database",
    ),
    sourceLogBurst: setting(
      'source-log-burst',
      size(20_000),
      '100000',
      "how much of an MCP server's log to keep per half second",
    ),
  }),
}
