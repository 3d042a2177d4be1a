import { createContext } from 'preact'
import { useContext } from 'preact/hooks'
import type { Me } from '../src/http/console/contract.ts'

export const Session = createContext<Me | undefined>(undefined)

export function useMe(): Me {
  return useContext(Session) as Me
}
