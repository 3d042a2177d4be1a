/** The settings for calls to APIs and MCP servers, and for scripts. */

import {
  duration,
  durationOrZero,
  engineSize,
  integer,
  setting,
  size,
  toggle,
  topic,
} from './setting-types.ts'

export const CALL_LIMIT_SETTINGS = {
  ...topic('Calls', {
    timeout: setting('timeout', duration, '30s', 'timeout for a call, including its time in the queue'),
    concurrency: setting(
      'concurrency',
      integer(1, 100_000),
      '64',
      'maximum concurrent calls per source; further calls wait in a queue',
    ),
    maxUrl: setting('max-url', size(), '256KB', 'maximum size of the URL and headers of a request to an API'),
    maxReply: setting(
      'max-reply',
      size(),
      '32MB',
      "maximum size of a source's response, after decompression",
    ),
    maxResult: setting(
      'max-result',
      size(1000),
      '20000',
      'maximum size of a text result, including notes; longer results are truncated',
    ),
    maxBinary: setting(
      'max-binary',
      size(),
      '4MB',
      'maximum size of an image or file in a result; a larger one is read in parts or by a link',
    ),
    noResultLinks: toggle(
      'no-result-links',
      'list the read_result tool instead of giving signed links to full responses',
    ),
    consentTime: setting(
      'consent-time',
      duration,
      '15min',
      'how long a link to connect a source is valid, and how long the consent may then take',
    ),
  }),

  ...topic('MCP sources', {
    maxTimeout: setting(
      'max-timeout',
      duration,
      '30min',
      'maximum time for a call while the server reports progress; each report resets --timeout',
    ),
    mcpIdle: setting('mcp-idle', duration, '5min', 'how long an idle connection to an MCP server stays open'),
    mcpSettle: setting(
      'mcp-settle',
      durationOrZero,
      '1s',
      'how long to wait for a newly connected MCP server to register more tools',
    ),
    mcpDrain: setting(
      'mcp-drain',
      duration,
      '5s',
      "on a restart, how long a server's new process waits for the old one's calls to finish",
    ),
    maxListed: setting(
      'max-listed',
      integer(1, 1e6),
      '1000',
      'maximum entries to store from each list of prompts, resources or resource templates',
    ),
    maxListSize: setting(
      'max-list-size',
      size(),
      '1MB',
      'maximum size of each list of prompts, resources or resource templates',
    ),
    maxServerText: setting(
      'max-server-text',
      integer(100, 1e7),
      '32000',
      "maximum characters in an MCP server's instructions, and in each tool description",
    ),
    maxToolMeta: setting(
      'max-tool-meta',
      size(),
      '4KB',
      "maximum size of an MCP tool's _meta, and of its icons",
    ),
    linkTime: setting('link-time', duration, '24h', 'how long a signed link to a resource is valid'),
  }),

  ...topic('MCP callers', {
    callerProcesses: setting(
      'caller-processes',
      integer(1, 10_000),
      '20',
      'maximum per-caller processes of one source, on each replica',
    ),
    callerSessions: setting(
      'caller-sessions',
      integer(1, 100_000),
      '500',
      'maximum per-caller sessions with one source, on each replica',
    ),
    callerIdle: setting(
      'caller-idle',
      duration,
      '30min',
      'how long an idle per-caller process or session stays open',
    ),
    questionTime: setting(
      'question-time',
      duration,
      '10min',
      "how long an elicitation (a server's question to the user) waits for an answer",
    ),
    maxQuestions: setting('max-questions', integer(1, 1000), '20', 'maximum elicitations in one call'),
    maxOpenQuestions: setting(
      'max-open-questions',
      integer(1, 10_000),
      '32',
      'maximum calls per key that wait for an answer to an elicitation, on each replica',
    ),
    maxQuestion: setting('max-question', size(), '32KB', 'maximum size of one elicitation'),
  }),

  ...topic('Scripts', {
    noScripts: toggle('no-scripts', 'turn off scripts and the run_script tool'),
    maxScript: setting('max-script', size(), '256KB', "maximum size of a script's code"),
    scriptTime: setting(
      'script-time',
      duration,
      '45s',
      'timeout for a whole script, from when it gets a thread',
    ),
    scriptCompute: setting(
      'script-compute',
      duration,
      '5s',
      'time that a script may spend computing, not waiting; a busy machine does less in it',
    ),
    scriptMemory: setting(
      'script-memory',
      engineSize,
      '128MB',
      'memory limit for one script, from 16MB to 2GB',
    ),
    scriptCalls: setting(
      'script-calls',
      integer(1, 100_000),
      '100',
      'maximum calls in one script; each page of a paginated call counts as one',
    ),
    scriptConcurrency: setting(
      'script-concurrency',
      integer(1, 1000),
      '8',
      'maximum concurrent calls in one script; further calls wait',
    ),
    scriptWorkers: setting(
      'script-workers',
      integer(1, 256),
      '8',
      'maximum concurrent scripts on each replica; one key may use half',
    ),
  }),
}
