/** Vitest runs this again for each test file. Other modules of the harness load only once in a worker. */
import { afterAll } from 'vitest'
import { cleanUp } from './cleanup.ts'

afterAll(cleanUp)
