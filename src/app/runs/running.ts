// Front ends show what Loki is waiting for, and reach the system only through `app`.
export { type Running, runningNow } from '../../system/process/running.ts';
