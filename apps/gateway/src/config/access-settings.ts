/** The settings for who may use the gateway, and how often. */

import {
  duration,
  durationOrZero,
  exactUrl,
  integer,
  list,
  matching,
  rate,
  setting,
  size,
  text,
  toggle,
  topic,
} from './setting-types.ts'

export const ACCESS_SETTINGS = {
  ...topic('Client sign-in', {
    signIn: toggle('sign-in', 'let MCP clients sign their users in with OAuth'),
    tokenTime: setting('token-time', duration, '1h', 'how long an access token is valid'),
    refreshGrace: setting(
      'refresh-grace',
      durationOrZero,
      '10min',
      'how long a used refresh token still works; with 0, it works only once',
    ),
    grantIdle: setting(
      'grant-idle',
      duration,
      '30d',
      'how long a client stays signed in after it got its last access token',
    ),
    maxGrants: setting(
      'max-grants',
      integer(1, 100_000),
      '500',
      'maximum signed-in clients per key or person',
    ),
    tokenRate: setting(
      'token-rate',
      rate,
      '600/min',
      'rate limit for consents and token refreshes, per key or person',
    ),
    noClientDocuments: toggle(
      'no-client-documents',
      'do not fetch client metadata documents; clients must register instead',
    ),
    clientDocumentHosts: setting(
      'client-document-hosts',
      list('names'),
      '',
      'private hosts that may serve client metadata documents',
    ),
    clientDocumentRate: setting(
      'client-document-rate',
      rate,
      '60/min',
      'rate limit for fetching new client metadata documents, per IP address and replica',
    ),
  }),

  ...topic('Company sign-in', {
    oidcIssuer: setting(
      'oidc-issuer',
      exactUrl,
      undefined,
      'the URL of your OpenID Connect provider; the gateway also accepts its JWTs',
    ),
    oidcAudience: setting('oidc-audience', text('audience'), undefined, 'the audience that a JWT must have'),
    oidcScopes: setting(
      'oidc-scopes',
      text('mapping'),
      undefined,
      'the families that each OAuth scope allows, such as "dev=github,jira ops=*"',
    ),
    oidcClientId: setting(
      'oidc-client-id',
      text('id'),
      undefined,
      "the gateway's client ID at the provider; setting it lets people sign in",
    ),
    oidcGroups: setting(
      'oidc-groups',
      text('mapping'),
      undefined,
      'the tools that each group or role allows, such as "dev=github,view:triage ops=*"',
    ),
    oidcAdmins: setting(
      'oidc-admins',
      text('groups'),
      undefined,
      'the groups whose members are admins in the console',
    ),
    oidcRequestScopes: setting(
      'oidc-request-scopes',
      list('scopes'),
      '',
      'the OAuth scopes to request from the provider, instead of the default scopes',
    ),
    oidcRecheck: setting(
      'oidc-recheck',
      duration,
      '10min',
      "how often to check a person's account with the provider",
    ),
    oidcMaxAge: setting(
      'oidc-max-age',
      duration,
      '12h',
      'how long a person keeps access without a confirmation from the provider',
    ),
    consoleTime: setting('console-time', duration, '12h', 'how long a person stays signed in to the console'),
  }),

  ...topic('Approvals', {
    ask: setting(
      'ask',
      matching('calls', '"destructive"', /^destructive$/),
      undefined,
      'set to "destructive" to require approval for every destructive call',
    ),
    approvalTime: setting(
      'approval-time',
      duration,
      '1h',
      'how long an approval request waits, and how long its decision is valid',
    ),
    formTime: setting(
      'form-time',
      duration,
      '50s',
      'how long a call waits for its user to connect an account, or to fill in an approval form (MCP before 2026)',
    ),
    maxApprovals: setting(
      'max-approvals',
      integer(1, 10_000),
      '50',
      'maximum approvals per key that are waiting, or are approved or declined but not retried',
    ),
    maxApproval: setting(
      'max-approval',
      size(),
      '256KB',
      'maximum size of the arguments of a call that needs approval',
    ),
    approvalWebhook: setting(
      'approval-webhook',
      exactUrl,
      undefined,
      'a webhook to notify of waiting approvals; the URL is a secret, so prefer the variable',
    ),
    approvalClient: setting(
      'approval-client',
      text('id'),
      undefined,
      'the OAuth client whose tokens let people approve their own calls',
    ),
  }),

  ...topic('Rate limits', {
    callRate: setting(
      'call-rate',
      rate,
      '600/min',
      'rate limit for tool calls per key, unless the key has its own --rate',
    ),
    discoveryRate: setting('discovery-rate', rate, '6000/min', 'rate limit for lists and searches per key'),
    failedSignIns: setting(
      'failed-sign-ins',
      rate,
      '20/min',
      'rate limit for wrong keys and wrong sign-in codes, per IP address',
    ),
  }),
}
