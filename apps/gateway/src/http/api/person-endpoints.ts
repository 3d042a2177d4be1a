import { allowPerson, listPeople, revokePerson } from '../../operations/people.ts'
import { type DocumentedEndpoint, documented } from './endpoint.ts'

export const PERSON_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'listPeople',
    method: 'GET',
    path: '/people',
    summary: 'List the people who have used company sign-in',
    command: 'person list',
    run: async ({ workspace }) => ({ people: await listPeople(workspace) }),
  }),
  documented({
    id: 'revokePerson',
    method: 'DELETE',
    path: '/people/{name}',
    summary: "Revoke a person's access, and delete their credentials",
    command: 'person revoke',
    run: ({ workspace, name }) => revokePerson(workspace, name),
  }),
  documented({
    id: 'allowPerson',
    method: 'POST',
    path: '/people/{name}/allow',
    summary: 'Let a revoked person sign in again',
    command: 'person allow',
    run: ({ workspace, name }) => allowPerson(workspace, name),
  }),
]
