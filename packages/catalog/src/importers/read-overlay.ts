import type { Overlay } from './overlay.ts'

/** Throws if the text is no overlay. Few sources have one, so its library is loaded on demand. */
export async function readOverlay(text: string): Promise<Overlay> {
  const { Overlay } = await import('./overlay.ts')
  return new Overlay(text)
}
