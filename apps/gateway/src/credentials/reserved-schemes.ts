/** The schemes of those secrets that are not sent with calls. */

/** Starts the scheme of a header that goes with the download of a source's document, and with no call. */
export const DOCUMENT_SCHEME = 'document:'

export function isForDocument(scheme: string): boolean {
  return scheme.startsWith(DOCUMENT_SCHEME)
}

/** Under this scheme a source keeps its OAuth clients. */
export const CLIENT_SCHEME = 'oauth-client'

export function isSentWithCalls(scheme: string): boolean {
  return !isForDocument(scheme) && scheme !== CLIENT_SCHEME
}
