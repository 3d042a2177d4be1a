import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Scheme, SecretSummary, SourceSummary } from '../../src/http/console/contract.ts'
import { change } from '../api.ts'
import { day } from '../format.ts'
import { ConfirmButton, DialogButton } from '../parts/dialog.tsx'
import { Field, Form, type Option, type Values } from '../parts/form.tsx'
import { Card } from '../parts/page.tsx'
import { Loaded } from '../parts/states.tsx'
import { Table } from '../parts/table.tsx'
import { useResource } from '../resource.ts'
import { path, withQuery } from '../route.ts'
import { useKeys } from './keys-page.tsx'

const GENERAL: Option[] = [
  ['bearer', 'A bearer token'],
  ['basic', 'A user and password'],
  ['oauth2', 'OAuth 2'],
  ['header:', 'A header'],
  ['query:', 'A query parameter'],
  ['cookie:', 'A cookie'],
]

const HINTS: Record<string, string> = {
  basic: 'Write it as user:password.',
  oauth2: 'An access token, or JSON such as {"client_id":"…","client_secret":"…"}.',
}

export function Credentials(source: SourceSummary): VNode {
  const { name } = source
  const resource = useResource<{ secrets: SecretSummary[] }>('api/secrets')
  const set = (
    <DialogButton label="Set a credential" title={`Set a credential for ${name}`}>
      {(close) => <SetCredential source={source} onDone={close} />}
    </DialogButton>
  )
  const isCommand = source.origins.some((origin) => origin.startsWith('command:'))
  return (
    <Card title="Credentials" lead="Stored encrypted, and never shown again." actions={!isCommand && set}>
      {isCommand && (
        <p class="small">
          A command's variables are set on the gateway's host:{' '}
          <code>toolprism secret set {name} --scheme env:NAME</code>
        </p>
      )}
      <Loaded from={resource}>
        {({ secrets }) => <Stored name={name} secrets={secrets.filter((secret) => secret.source === name)} />}
      </Loaded>
    </Card>
  )
}

function Stored({ name, secrets }: { name: string; secrets: SecretSummary[] }): VNode {
  if (secrets.length === 0) return <p class="muted">None is stored.</p>
  const address = path`api/sources/${name}/secret`
  const unconfirmed = [...new Set(secrets.flatMap((secret) => secret.unconfirmed))]
  return (
    <>
      <Table
        label="Credentials"
        rows={secrets}
        keyOf={({ scheme, key }) => `${scheme} ${key}`}
        columns={[
          { title: 'Scheme', cell: ({ scheme }) => <code>{scheme}</code> },
          { title: 'Used by', cell: ({ key }) => key ?? 'Every key' },
          { title: 'Set', kind: 'short', cell: ({ updatedAt }) => day(updatedAt) },
          {
            title: 'Actions',
            kind: 'actions',
            cell: ({ scheme, key }) => (
              <ConfirmButton
                verb="Delete"
                subject={`the credential ${scheme}${key ? ` of ${key}` : ''}`}
                onConfirm={() => change('DELETE', withQuery(address, { scheme, key: key ?? undefined }))}
              >
                Calls to {name} will be sent without it.
              </ConfirmButton>
            ),
          },
        ]}
      />
      {unconfirmed.length > 0 && (
        <ConfirmButton
          verb="Confirm"
          subject="the new address"
          onConfirm={() => change('POST', `${address}/confirm`)}
        >
          The credentials of {name} will be sent to {unconfirmed.join(', ')}.
        </ConfirmButton>
      )}
    </>
  )
}

function describe(scheme: Scheme): string {
  return 'name' in scheme ? `${scheme.kind} ${scheme.name}` : scheme.kind
}

function SetCredential({ source, onDone }: { source: SourceSummary; onDone(): void }): VNode {
  const declared = new Map(Object.entries(source.schemes))
  const options = [
    ...[...declared].map(
      ([name, scheme]): Option => [name, `${name} (${describe(scheme)}), from the document`],
    ),
    ...GENERAL.filter(([name]) => !declared.has(name)),
  ]
  const [scheme, setScheme] = useState(options[0]?.[0] ?? '')
  const keys = useKeys().data?.keys.filter(({ status }) => status === 'active') ?? []
  async function save({ secret = '', place = '', key }: Values): Promise<void> {
    await change('PUT', path`api/sources/${source.name}/secret`, { secret, scheme: scheme + place, key })
    onDone()
  }
  return (
    <Form submit="Store" onSubmit={save} onCancel={onDone}>
      <Field label="Sent as" options={options} value={scheme} onValue={setScheme} />
      {scheme.endsWith(':') && <Field label="Its name" name="place" required />}
      <Field
        label="Secret"
        name="secret"
        type="password"
        autocomplete="new-password"
        hint={HINTS[declared.get(scheme)?.kind ?? scheme]}
        required
      />
      <Field
        label="Used by"
        name="key"
        options={[['', 'Every key'], ...keys.map(({ name }): Option => [name, name])]}
      />
      <p class="muted small">It goes only to {source.origins.join(', ') || "the source's address"}.</p>
    </Form>
  )
}
