/** The entry of the thread that `boundedExcerpt` starts. */

import { answerInThread } from '../../workers/thread.ts'
import type { ExcerptJob } from './bounded-excerpt.ts'
import { excerpt } from './excerpt.ts'

await answerInThread(async (job: ExcerptJob) => excerpt(...job))
