/** The entry of the thread that `runJobInThread` starts. */

import { systemClock } from '@toolprism/catalog'
import { answerInThread } from '../../workers/thread.ts'
import type { ImportJob } from './import-jobs.ts'
import { performJob } from './perform-job.ts'

await answerInThread((job: ImportJob) => performJob(job, systemClock))
