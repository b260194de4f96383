const LEVEL =
  /^(trace|debug|verbose|info|notice|warn(ing)?|error|exception|critical|log|fine\w*|severe|print)(f|ln|w)?$/i;
const LOGGER = /^(console|consola|[sgk]?log(ging|rus|er)?|\w*logger|\w+_log|warnings)$/i;

/** Whether a callee, written as a dotted path, writes to a log. */
export function isLogging(callee: string): boolean {
  const parts = callee.replace(/\(.*\)/s, '').split('.');
  const [owner = '', method = ''] = parts.slice(-2).map((part) => part.replace(/^[_#$]+/, ''));
  if (parts.length === 1) return /^(debug|trace|log|warn|deprecate)$/.test(owner);
  return LOGGER.test(owner) && LEVEL.test(method);
}
