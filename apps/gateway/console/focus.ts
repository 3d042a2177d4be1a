/**
 * When the element with the focus is removed or hidden, the nearest part around it that is left takes the focus.
 * For a row of a list, that is the row beside it.
 */
export function keepFocus(): void {
  let trail: HTMLElement[] = []
  addEventListener('focusin', (event) => {
    trail = event
      .composedPath()
      .flatMap(withRowsBeside)
      .filter((target) => target instanceof HTMLElement)
  })

  const observer = new MutationObserver(() => {
    const [last] = trail
    const { activeElement, body } = document
    if (!last || canKeepFocus(last) || (activeElement !== body && activeElement !== last)) return
    const around = trail.slice(1).find((element) => element !== body && element.checkVisibility())
    const heir = around && around.id !== 'console' ? around : document.querySelector('main')
    if (!heir?.checkVisibility()) return
    if (heir.tabIndex < 0) heir.tabIndex = -1
    heir.focus({ preventScroll: true })
  })
  observer.observe(document.body, { subtree: true, childList: true, attributes: true })
}

function withRowsBeside(target: EventTarget): (EventTarget | null)[] {
  const isRow = target instanceof Element && target.matches('li, tr')
  return isRow ? [target, target.nextElementSibling, target.previousElementSibling] : [target]
}

function canKeepFocus(element: HTMLElement): boolean {
  return element.checkVisibility() && !element.matches(':disabled, a:not([href], [tabindex])')
}
