import type { ComponentChildren, VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { ClientSetup } from '../../src/http/console/contract.ts'
import { CLIENTS } from '../../src/http/console/contract.ts'
import { Copyable } from '../parts/copy.tsx'
import { DialogButton } from '../parts/dialog.tsx'
import { Segments } from '../parts/form.tsx'
import { useResource } from '../resource.ts'
import { withQuery } from '../route.ts'
import { useMe } from '../session.ts'
import { describeForecast } from './perspective.tsx'

const LAST_CLIENT = 'toolprism.client'

/** Each client's configuration for a view, and what that client will be served there. */
export function Connect({ view, first }: { view: string; first?: string | undefined }): VNode {
  const { baseUrl } = useMe()
  const [chosen, setChosen] = useState(first ?? localStorage.getItem(LAST_CLIENT))
  const { id = '', title } = CLIENTS.find((client) => client.id === chosen) ?? CLIENTS[0] ?? {}
  const { data, error, isLoading } = useResource<ClientSetup>(
    withQuery('console/api/connect', { view, client: id }),
  )
  // The answer for the client that was chosen before must not be copied.
  const setup = data?.client === id ? data : undefined
  const url = baseUrl + view
  function choose(client: string): void {
    localStorage.setItem(LAST_CLIENT, client)
    setChosen(client)
  }
  return (
    <div class="stack">
      <Copyable what="the URL" text={url} isLine />
      <Segments
        label="Client"
        options={CLIENTS.map(({ id, title }) => [id, title])}
        value={id}
        onValue={choose}
      />
      {setup && (
        <>
          <p class="small">
            {setup.where}{' '}
            {setup.keyVariable && (
              <>
                It reads your key from <code>{setup.keyVariable}</code>.
              </>
            )}
          </p>
          <Copyable what={`the configuration for ${title}`} text={setup.text} />
        </>
      )}
      <p class="muted small" aria-busy={isLoading}>
        {setup?.forecast ? describeForecast(setup.forecast) : (error?.message ?? 'Measuring this view…')}
      </p>
    </div>
  )
}

interface ConnectButtonProps {
  view: string
  client?: string | undefined
  title: string
  look?: string
  label?: ComponentChildren
}

export function ConnectButton({ view, client, title, look, label = 'Connect' }: ConnectButtonProps): VNode {
  return (
    <DialogButton label={label} title={title} look={look}>
      {() => <Connect view={view} first={client} />}
    </DialogButton>
  )
}
