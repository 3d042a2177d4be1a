/** The name of a file that may hold a document. */
export const DOCUMENT_FILE = /\.(json|ya?ml)$/i
