/** The settings that bound the memory and time that requests may take. */

import { duration, integer, setting, size, topic } from './setting-types.ts'

export const CAPACITY_SETTINGS = {
  ...topic('Request limits', {
    maxRequest: setting('max-request', size(), '8MB', 'maximum size of a request to the gateway'),
    maxDepth: setting('max-depth', integer(8, 500), '128', 'maximum nesting depth of the JSON in a request'),
    maxValues: setting('max-values', integer(10_000, 1e9), '500000', 'maximum JSON values in a request'),
    maxBatch: setting('max-batch', integer(1, 100), '20', 'maximum messages in a JSON-RPC batch'),
    maxQuery: setting('max-query', integer(1, 100_000), '2000', 'maximum characters in a search query'),
    maxStreams: setting(
      'max-streams',
      integer(1, 100_000),
      '500',
      'maximum open notification streams per key',
    ),
  }),

  ...topic('Memory and workers', {
    pageCache: setting(
      'page-cache',
      size(),
      '128MB',
      'memory for caching pages of tool lists, for all scopes together',
    ),
    resultStore: setting(
      'result-store',
      size(),
      '256MB',
      'space for the full responses of truncated results',
    ),
    requestMemory: setting(
      'request-memory',
      size(),
      '256MB',
      'memory for open requests; the arguments of running calls get the same amount again',
    ),
    replyMemory: setting(
      'reply-memory',
      size(),
      '256MB',
      'memory for large responses, and for responses that clients have not read yet',
    ),
    maxWaiting: setting(
      'max-waiting',
      integer(1, 1e6),
      '1000',
      'maximum requests per key in one queue: for memory, a worker or a source',
    ),
    workers: setting(
      'workers',
      integer(1, 64),
      '2',
      'worker threads for large arguments, large responses and expensive selects',
    ),
    workerTime: setting(
      'worker-time',
      duration,
      '5s',
      'timeout for one select, or for one validation of arguments',
    ),
    workerMemory: setting(
      'worker-memory',
      size(2 ** 20),
      '384MB',
      'memory limit for the data that one worker job parses and builds',
    ),
  }),
}
