export function total(items) {
  return items.reduce((sum, { cents, quantity }) => sum + cents * quantity, 0);
}

export function format(cents) {
  const sign = cents < 0 ? '-' : '';
  return `${sign}$${(Math.abs(cents) / 100).toFixed(2)}`;
}
