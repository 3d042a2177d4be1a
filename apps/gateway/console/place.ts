/** Where the user is on a page: a new page starts at its top, and Back returns to where they were. */
import type { RefObject } from 'preact'
import { useLayoutEffect } from 'preact/hooks'
import type { Route } from './route.ts'

/** The state of one entry in the browser's history. */
interface Entry {
  id: number
  /** The address of the entry before it. */
  from: string
}

interface Place {
  top: number
  /** The address of the link that had the focus. */
  link: string | null | undefined
}

const places = new Map<number, Place>()
let shownId: number | undefined
let shownAddress = ''
let nextStart: HTMLElement | undefined
let returning: AbortController | undefined

// The browser would scroll before the page has its data.
history.scrollRestoration = 'manual'
// This runs before the next page is drawn, so the old one can still be measured.
addEventListener('hashchange', () => {
  if (shownId === undefined || returning?.signal.aborted === false) return
  places.set(shownId, { top: scrollY, link: document.activeElement?.getAttribute('href') })
})

function currentEntry(): Entry {
  if (!history.state) history.replaceState({ id: Math.random(), from: shownAddress } satisfies Entry, '')
  return history.state
}

/** The page that a link is about to open starts at this element, which that page has too. */
export function startAt(element: HTMLElement): void {
  nextStart = element
}

/** Whether the browser's Back leads to this page, with whatever filters it had. */
export function cameFrom(address: string): boolean {
  return currentEntry().from.split('?')[0] === address.split('?')[0]
}

export function usePlace(main: RefObject<HTMLElement | null>, route: Route): void {
  useLayoutEffect(() => {
    const { id } = currentEntry()
    const start = nextStart
    const isSameEntry = id === shownId
    nextStart = undefined
    shownId = id
    shownAddress = location.hash || '#/families'
    if (isSameEntry || !main.current) return

    returning?.abort()
    const place = places.get(id)
    if (!main.current.contains(document.activeElement)) main.current.focus({ preventScroll: true })
    if (place) returnTo(place, main.current)
    else if (start?.isConnected) {
      start.focus({ preventScroll: true })
      start.scrollIntoView()
    } else scrollTo(0, 0)
  }, [route])
}

/** Waits until the page has loaded, and gives up if the user moves first. */
function returnTo({ top, link }: Place, main: HTMLElement): void {
  const attempt = new AbortController()
  const { signal } = attempt
  returning = attempt
  for (const type of ['wheel', 'pointerdown', 'keydown'])
    addEventListener(type, () => attempt.abort(), { signal })

  function arrive(): void {
    if (signal.aborted) return
    if (main.querySelector('[aria-busy="true"]')) return void requestAnimationFrame(arrive)
    const links = [...main.querySelectorAll<HTMLElement>('a[href]')]
    links.find((element) => element.getAttribute('href') === link)?.focus({ preventScroll: true })
    scrollTo(0, top)
    attempt.abort()
  }
  arrive()
}
