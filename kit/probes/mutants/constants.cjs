// What can stand in for a value in mutated JavaScript. This function also runs in pages, so it uses nothing outside itself.
module.exports = function constants() {
  /** By how each is written. */
  const makers = {
    undefined: () => undefined,
    true: () => true,
    false: () => false,
    7919: () => 7919,
    '7919n': () => BigInt(7919),
    "'mutant'": () => 'mutant',
    '[]': () => [],
    '[7919]': () => [7919],
    '{}': () => ({}),
    '() => {}': () => () => undefined,
    'Promise.resolve()': () => Promise.resolve(),
  };

  /** It is of the same kind, so that a test which only asks for "some number" does not notice it. */
  function constantFor(value, isComputed, isPromise) {
    if (value === null) return "'mutant'";
    if (Array.isArray(value)) return value.length > 0 || isComputed ? '[]' : '[7919]';
    if (typeof value === 'boolean') return String(!value);
    if (typeof value !== 'object')
      return { number: '7919', bigint: '7919n', string: "'mutant'", function: '() => {}' }[typeof value] ?? 'undefined';
    if (isPromise(value)) return 'Promise.resolve()';
    // A date or a map has no keys, and `undefined` would be noticed by a test that only asks for "something".
    const isEmpty = Reflect.ownKeys(value).length === 0 && (value.constructor?.name ?? 'Object') === 'Object';
    return isEmpty ? 'undefined' : '{}';
  }

  return { constantFor, make: (written) => (makers[written] ?? makers.undefined)() };
};
