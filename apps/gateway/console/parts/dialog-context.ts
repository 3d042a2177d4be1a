import { createContext } from 'preact'

/** The dialog that a form is in. */
export const InDialog = createContext<{ title: string; close(): void } | undefined>(undefined)
