import { render, type VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { Me } from '../src/http/console/contract.ts'
import { type ApiError, forgetKey, gatewayEvents, request } from './api.ts'
import { Failure, Skeleton } from './parts/states.tsx'
import { Session } from './session.ts'
import { Shell } from './shell.tsx'
import { SignIn } from './sign-in.tsx'
import { applyTheme } from './theme.tsx'

/** Signing out drops the whole shell, so that nothing read with one key is shown under another. */
type Standing = { me: Me } | { refusal: string } | { error: ApiError }

function Console(): VNode {
  const [standing, setStanding] = useState<Standing>()
  function signOut(refusal: string): void {
    forgetKey()
    setStanding({ refusal })
  }
  function enter(): void {
    request<Me>('GET', 'console/api/me').then(
      (me) => setStanding({ me }),
      (error: ApiError) =>
        setStanding((now) =>
          error.status !== 401 ? { error } : now && 'refusal' in now ? now : { refusal: '' },
        ),
    )
  }
  useEffect(() => {
    gatewayEvents.addEventListener('refused', (event) => signOut((event as CustomEvent<string>).detail))
    enter()
  }, [])

  if (!standing || 'error' in standing)
    return (
      <main class="gate">{standing ? <Failure error={standing.error} retry={enter} /> : <Skeleton />}</main>
    )
  if ('refusal' in standing)
    return <SignIn refusal={standing.refusal} onSignedIn={(me) => setStanding({ me })} />
  return (
    <Session.Provider value={standing.me}>
      <Shell onSignOut={() => signOut('')} />
    </Session.Provider>
  )
}

applyTheme()
render(<Console />, document.getElementById('console') as HTMLElement)
