import type { VNode } from 'preact'
import type { KeySummary, RuleSummary } from '../../src/http/console/contract.ts'
import { change, expecting } from '../api.ts'
import { count, day } from '../format.ts'
import { ConfirmButton, DialogButton } from '../parts/dialog.tsx'
import { List } from '../parts/list.tsx'
import { Badge, Page } from '../parts/page.tsx'
import { Empty, Loaded, Notice } from '../parts/states.tsx'
import { Table } from '../parts/table.tsx'
import { type Resource, useResource } from '../resource.ts'
import { link, path } from '../route.ts'
import { useMe } from '../session.ts'
import { signOut } from '../stored-key.ts'
import { EditKey } from './edit-key.tsx'
import { NewKey } from './new-key.tsx'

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
  async function revokeKey({ id, name }: KeySummary): Promise<void> {
    await change('DELETE', expecting(path`api/keys/${name}`, { id }))
    if (name === me.name && me.needsKey) signOut('The key is revoked.')
  }
  const controls = (key: KeySummary): VNode | false =>
    key.status !== 'revoked' && (
      <>
        <DialogButton label="Edit" title={`Edit ${key.name}`}>
          {(close) => <EditKey stored={key} onDone={close} />}
        </DialogButton>
        <ConfirmButton verb="Revoke" subject={key.name} onConfirm={() => revokeKey(key)}>
          Clients that use this key lose access at once, and its own upstream credentials are deleted. This
          cannot be undone.
          {key.name === me.name && <strong> You are signed in with it.</strong>}
          <RulesNaming name={key.name} />
        </ConfirmButton>
      </>
    )
  return (
    <List one="key" rows={sorted} textsOf={(key) => [key.name, key.status, scopeOf(key)]}>
      {(rows) => (
        <Table
          label="Keys"
          rows={rows}
          keyOf={({ id }) => id}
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
            { title: 'Actions', kind: 'actions', cell: controls },
          ]}
        />
      )}
    </List>
  )
}

function RulesNaming({ name }: { name: string }): VNode | null {
  const naming =
    useResource<{ rules: RuleSummary[] }>('api/rules').data?.rules.filter(({ who }) => who?.includes(name)) ??
    []
  if (naming.length === 0) return null
  return <strong> {count(naming.length, 'rule')} will name a key that no longer exists.</strong>
}

/** Names the keys that are tied to a view, if there are any. The children say what becomes of them. */
export function TiedKeys({ view, children }: { view: string; children: string }): VNode | null {
  const tied = useKeys().data?.keys.filter((key) => key.view === view && key.status === 'active') ?? []
  if (tied.length === 0) return null
  return (
    <strong>
      {tied.length === 1 ? 'The key' : 'The keys'} {tied.map(({ name }) => name).join(', ')} {children}.
    </strong>
  )
}
