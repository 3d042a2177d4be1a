/** An admin's controls for connecting one source by consent at its provider. */
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { SourceSummary } from '../../src/http/console/contract.ts'
import { change } from '../api.ts'
import { count } from '../format.ts'
import { Copyable } from '../parts/copy.tsx'
import { DialogButton } from '../parts/dialog.tsx'
import { Field, Form, type Option, type Values } from '../parts/form.tsx'
import { Card } from '../parts/page.tsx'
import { Loaded } from '../parts/states.tsx'
import { link, path } from '../route.ts'
import { useMe } from '../session.ts'
import { ConnectionTable, useConnections } from './connection-table.tsx'
import { goToProvider } from './consent.ts'

const MAX_SHOWN = 5

interface FormProps {
  source: SourceSummary
  close(): void
}

/** A login may work for an API that says nothing of it, so a source may have connections though it offers none. */
export function SourceConnections({ source }: { source: SourceSummary }): VNode | null {
  const { name } = source
  const resource = useConnections(name)
  if (!source.offersConsent && !resource.data?.connections.length) return null
  const actions = (
    <>
      <DialogButton label="Set the OAuth client" title={`Set the OAuth client for ${name}`}>
        {(close) => <ClientForm source={source} close={close} />}
      </DialogButton>
      <ConnectButton source={source} />
    </>
  )
  return (
    <Card title="Connections" lead="Accounts that were connected in a browser." actions={actions}>
      <Loaded from={resource}>
        {({ connections }) => (
          <>
            {connections.length === 0 ? (
              <p class="muted">None is connected.</p>
            ) : (
              <ConnectionTable rows={connections.slice(0, MAX_SHOWN)} />
            )}
            {connections.length > MAX_SHOWN && (
              <p>
                <a href={link('connections', '', { filter: name })}>
                  All {count(connections.length, 'connection')}
                </a>
              </p>
            )}
          </>
        )}
      </Loaded>
    </Card>
  )
}

/** `label` is for a second button with the same job on a page. */
export function ConnectButton({ source, label }: { source: SourceSummary; label?: string }): VNode | null {
  if (!source.offersConsent) return null
  return (
    <DialogButton label={label ?? 'Connect'} title={label ?? `Connect ${source.name}`} look="primary">
      {(close) => <ConnectForm source={source} close={close} />}
    </DialogButton>
  )
}

function ConnectForm({ source: { name, settings }, close }: FormProps): VNode {
  const me = useMe()
  const [account, setAccount] = useState(settings.ownAccount && me.needsKey ? 'own' : 'shared')
  const options: Option[] = [['shared', 'The whole gateway']]
  if (me.needsKey) options.push(['own', 'Only me'])
  const sharedHint = settings.ownAccount
    ? 'Each caller uses their own account here, so this one only lists the tools.'
    : 'Every caller without an account of their own acts as the account that you choose.'

  function leave({ clientId, clientSecret }: Values, signal: AbortSignal): Promise<void> {
    return goToProvider(name, { account, clientId, clientSecret, isFromSource: true }, signal)
  }
  return (
    <Form submit="Continue to the provider" onlyReads onSubmit={leave} onCancel={close}>
      <Field
        label="Used by"
        options={options}
        value={account}
        onValue={setAccount}
        hint={account === 'shared' && sharedHint}
      />
      <p class="muted small">
        Leave the rest empty if a client is stored, or if the provider registers one by itself, as most MCP
        servers do.
      </p>
      <ClientFields />
    </Form>
  )
}

function ClientForm({ source: { name }, close }: FormProps): VNode {
  const save = ({ clientId, clientSecret }: Values): Promise<unknown> =>
    change('PUT', path`api/sources/${name}/client`, { clientId, clientSecret })
  return (
    <Form submit="Store" onSubmit={save} onDone={close} onCancel={close}>
      <p>Callers then connect their own accounts through this client. You need no account there yourself.</p>
      <ClientFields isRequired />
    </Form>
  )
}

function ClientFields({ isRequired = false }: { isRequired?: boolean }): VNode {
  const { redirectUri } = useMe()
  return (
    <>
      <div class="field">
        <p class="small">The redirect address, for registering a client at the provider:</p>
        <Copyable what="the redirect address" text={redirectUri} />
      </div>
      <div class="pair">
        <Field label="Client id" name="clientId" required={isRequired} />
        <Field label="Client secret" name="clientSecret" type="password" autocomplete="new-password" />
      </div>
    </>
  )
}
