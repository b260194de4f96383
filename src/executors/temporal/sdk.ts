import { LokiError } from '../../core/errors.ts';

/** Temporal's packages are optional, so only their types may be imported in the usual way. */
export async function loadSdk<T>(load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    if (!['ERR_MODULE_NOT_FOUND', 'MODULE_NOT_FOUND'].includes(Object(error).code)) throw error;
    const missing = new LokiError(
      "Workers need Temporal's SDK, which is not installed.",
      'Install it beside Loki: npm install -g @temporalio/client @temporalio/worker @temporalio/activity',
    );
    throw Object.assign(missing, { cause: error });
  }
}
