import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { KeySummary } from '../../src/http/console/contract.ts'
import { change } from '../api.ts'
import { useChoices } from '../catalog/perspective.tsx'
import { day, splitList } from '../format.ts'
import { Copyable } from '../parts/copy.tsx'
import { ConfirmButton, DialogButton } from '../parts/dialog.tsx'
import { Check, Field, Form, type Option, type Values } from '../parts/form.tsx'
import { List } from '../parts/list.tsx'
import { Badge, Page } from '../parts/page.tsx'
import { Empty, Loaded, Notice } from '../parts/states.tsx'
import { Table } from '../parts/table.tsx'
import { type Resource, useResource } from '../resource.ts'
import { link, path } from '../route.ts'
import { useMe } from '../session.ts'

const LIVES: Option[] = [
  ['', 'Never'],
  ['1d', 'In a day'],
  ['7d', 'In 7 days'],
  ['30d', 'In 30 days'],
  ['90d', 'In 90 days'],
  ['365d', 'In a year'],
]

export function useKeys(): Resource<{ keys: KeySummary[] }> {
  return useResource('api/keys')
}

export function KeysPage(): VNode {
  const { needsKey } = useMe()
  const create = (
    <DialogButton label="Create a key" title="Create a key" look="primary">
      {(close) => <NewKey onDone={close} />}
    </DialogButton>
  )
  return (
    <Page title="Keys" lead="Who may use the gateway, and which tools." actions={create}>
      {!needsKey && (
        <Notice tone="warn">This gateway runs with --no-auth, so it asks for none of these keys.</Notice>
      )}
      <Loaded from={useKeys()}>
        {({ keys }) =>
          keys.length > 0 ? <Keys keys={keys} /> : <Empty title="There are no keys yet" icon="keys" />
        }
      </Loaded>
    </Page>
  )
}

function scopeOf({ admin, families, view, readOnly }: KeySummary): string {
  if (admin) return 'Admin'
  const limits = [families.join(', '), view && `the view ${view}`].filter(Boolean).join(' within ')
  return `${limits || 'Every tool'}${readOnly ? ', read-only' : ''}`
}

function Keys({ keys }: { keys: KeySummary[] }): VNode {
  const me = useMe()
  const sorted = keys.toSorted((a, b) => Number(a.status === 'revoked') - Number(b.status === 'revoked'))
  const revoke = ({ name, status }: KeySummary): VNode | false =>
    status !== 'revoked' && (
      <ConfirmButton verb="Revoke" subject={name} onConfirm={() => change('DELETE', path`api/keys/${name}`)}>
        Clients that use this key lose access at once, and its own upstream credentials are deleted. This
        cannot be undone.
        {name === me.name && <strong> You are signed in with it.</strong>}
      </ConfirmButton>
    )
  return (
    <List one="key" rows={sorted} textsOf={(key) => [key.name, key.status, scopeOf(key)]}>
      {(rows) => (
        <Table
          label="Keys"
          rows={rows}
          keyOf={({ name, createdAt }) => name + createdAt}
          columns={[
            { title: 'Name', cell: ({ name }) => <a href={link('activity', '', { key: name })}>{name}</a> },
            {
              title: 'Status',
              cell: ({ status }) => <Badge tone={status === 'active' ? 'good' : 'plain'}>{status}</Badge>,
            },
            { title: 'Scope', cell: scopeOf },
            { title: 'Rate', kind: 'short', cell: ({ rate }) => rate ?? 'Default' },
            { title: 'Created', kind: 'short', cell: ({ createdAt }) => day(createdAt) },
            {
              title: 'Expires',
              kind: 'short',
              cell: ({ expiresAt }) => (expiresAt ? day(expiresAt) : 'Never'),
            },
            { title: 'Actions', kind: 'actions', cell: revoke },
          ]}
        />
      )}
    </List>
  )
}

function NewKey({ onDone }: { onDone(): void }): VNode {
  const views = useChoices()?.views ?? []
  const [admin, setAdmin] = useState(false)
  const [made, setMade] = useState<{ name: string; key: string; warnings: string[] }>()
  async function create({ name = '', families, view, readOnly, rate, expires }: Values): Promise<void> {
    const scope = {
      families: families && splitList(families.toLowerCase()),
      view,
      readOnly: Boolean(readOnly),
    }
    setMade(await change('POST', 'api/keys', { name, admin, rate, expires, ...scope }))
  }
  if (made) {
    return (
      <Form key="made" submit="Done" onSubmit={async () => onDone()} takesFocus>
        <p>
          This is the key <strong>{made.name}</strong>. Copy it now: it is shown only once.
        </p>
        <Copyable what="the key" text={made.key} />
        {made.warnings.map((warning) => (
          <Notice key={warning} tone="warn">
            {warning}
          </Notice>
        ))}
      </Form>
    )
  }
  return (
    <Form submit="Create" onSubmit={create} onCancel={onDone}>
      <Field label="Name" name="name" hint="The person or program that will use it." required />
      <Check label="Admin: every tool, and these admin pages" name="admin" onValue={setAdmin} />
      {!admin && (
        <>
          <Field
            label="Families"
            name="families"
            hint="Such as github, slack/chat. Empty, it has every family."
          />
          {views.length > 0 && (
            <Field
              label="Saved view"
              name="view"
              options={[['', 'Not tied to one'], ...views.map((name): Option => [name, name])]}
            />
          )}
          <Check label="Only tools that change nothing" name="readOnly" />
        </>
      )}
      <div class="pair">
        <Field label="Rate limit" name="rate" hint="Such as 100/min. Optional." />
        <Field label="Expires" name="expires" options={LIVES} />
      </div>
    </Form>
  )
}
