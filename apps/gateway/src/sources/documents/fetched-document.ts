import { type DocumentFormat, decodeText, formatOf, mayReferToFiles, parseDocument } from '@toolprism/catalog'

/** A document's main file, parsed. */
export interface FetchedDocument {
  /** Undefined if it is no API description. */
  format: DocumentFormat | undefined
  document: unknown
  /** Where it came from, after redirects. */
  url: URL
  bytes: number
  mayReferToFiles: boolean
  /** Its path, if that is not the address that was given. */
  foundAt?: string
  warnings: string[]
}

export function parseFetched(bytes: Uint8Array, url: URL, filename = url.pathname): FetchedDocument {
  const text = decodeText(bytes)
  const document = parseDocument(text, filename)
  const format = formatOf(document)
  return {
    format,
    document,
    url,
    bytes: bytes.length,
    mayReferToFiles: format?.hasFileReferences === true && mayReferToFiles(text),
    warnings: [],
  }
}
