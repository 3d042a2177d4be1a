/** Requests to the gateway. Paths are relative, so the console also works behind a proxy's prefix. */
const KEY = 'toolprism.key'

export class ApiError extends Error {
  constructor(
    message: string,
    /** 0 if no answer came. */
    readonly status: number,
  ) {
    super(message)
  }
}

/** `changed` follows every change made here. `refused` carries the reason why the key no longer works. */
export const gatewayEvents = new EventTarget()

function storedKey(): string | undefined {
  return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? undefined
}

export function storeKey(key: string, outlastsTab: boolean): void {
  const storage = outlastsTab ? localStorage : sessionStorage
  storage.setItem(KEY, key)
}

export function forgetKey(): void {
  sessionStorage.removeItem(KEY)
  localStorage.removeItem(KEY)
}

interface RequestOptions {
  /** A string is JSON already, and is sent as it is. */
  body?: object | string | undefined
  signal?: AbortSignal
  /** A key to try, in place of the stored one. */
  key?: string
}

/** A number that JavaScript would change, such as a 64-bit choice of an argument, stays as `JSON.stringify` writes it. */
function keepDigits(_name: string, value: unknown, context?: { source?: string }): unknown {
  const { rawJSON } = JSON as { rawJSON?: (text: string) => unknown }
  const isChanged =
    typeof value === 'number' && context?.source !== undefined && context.source !== String(value)
  return isChanged && rawJSON ? rawJSON(context.source ?? '') : value
}

export async function request<T>(method: string, path: string, options: RequestOptions = {}): Promise<T> {
  const { body, signal, key = storedKey() } = options
  const response = await fetch(path, {
    method,
    signal,
    headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
    body: typeof body === 'object' ? JSON.stringify(body) : body,
  }).catch(() => {
    throw new ApiError('The gateway cannot be reached.', 0)
  })
  const answer = await response
    .text()
    .then((text) => JSON.parse(text, keepDigits))
    .catch(() => undefined)
  signal?.throwIfAborted()
  if (response.ok && answer !== undefined) return answer
  const message: string =
    answer?.error?.message ?? `The gateway's answer was cut or not JSON (HTTP ${response.status}).`
  if (response.status === 401 && key && !options.key)
    gatewayEvents.dispatchEvent(new CustomEvent('refused', { detail: message }))
  throw new ApiError(message, response.status)
}

/** A request after which everything on the page is read again. */
export async function change<T>(method: string, path: string, body?: object): Promise<T> {
  try {
    return await request<T>(method, path, { body })
  } finally {
    gatewayEvents.dispatchEvent(new Event('changed'))
  }
}
