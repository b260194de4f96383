import { useEffect, useState } from 'preact/hooks';
import { adoptToken } from './api.ts';

export const linkTo = (...parts: (string | number)[]): string => `#/${parts.map(encodeURIComponent).join('/')}`;

function current(): string[] {
  adoptToken();
  // Unlike decodeURIComponent, this does not throw on a malformed address.
  const decode = (part: string): string => new URLSearchParams(`part=${part}`).get('part') ?? '';
  return location.hash.split('/').slice(1).filter(Boolean).map(decode);
}

/** The parts of the address after `#/`. */
export function useRoute(): string[] {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const arrive = (): void => {
      setRoute(current());
      document.querySelector('main')?.focus();
      scrollTo(0, 0);
    };
    addEventListener('hashchange', arrive);
    return () => removeEventListener('hashchange', arrive);
  }, []);
  return route;
}
