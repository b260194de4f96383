export function total(items) {
  return items.reduce((sum, { cents, quantity }) => sum + cents * quantity, 0);
}

export function format(cents) {
  return `$${(cents / 100).toLocaleString('en-US', { minimumFractionDigits: 2 })}`;
}
