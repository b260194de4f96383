/** Shares that add up exactly. The first people pay the odd cents. */
export function split(cents, people) {
  if (!Number.isInteger(people) || people < 1) throw new RangeError('people must be a whole number above zero');
  const share = Math.floor(cents / people);
  return Array.from({ length: people }, (_, index) => share + (index < cents - share * people ? 1 : 0));
}
