import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';

interface Titled {
  title: string;
  children: ComponentChildren;
}

export const Card = ({ title, aside, children }: Titled & { aside?: ComponentChildren }): VNode => (
  <section class="card">
    <header>
      <h2>{title}</h2>
      {aside}
    </header>
    {children}
  </section>
);

/** A box that scrolls, which the keyboard must be able to reach. */
export const Scroll = ({ title, children }: Titled): VNode => (
  // biome-ignore lint/a11y: without the focus, no key could scroll it.
  <div class="scroll" role="group" aria-label={title} tabIndex={0}>
    {children}
  </div>
);

/** A collapsible section. Its children are not rendered, and so fetch nothing, until it is opened. */
export function Fold(props: { title: ComponentChildren; isOpen?: boolean; children: ComponentChildren }): VNode {
  const [isOpen, setOpen] = useState(props.isOpen ?? false);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{props.title}</summary>
      {isOpen && props.children}
    </details>
  );
}

export function Copy({ text, what }: { text: string; what: string }): VNode {
  const [label, setLabel] = useState('Copy');
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(text).then(
      () => setLabel('Copied'),
      () => setLabel('Select it by hand'),
    );
  return (
    <button type="button" class="small" aria-label={`${label}: ${what}`} onClick={copy} onBlur={() => setLabel('Copy')}>
      {label}
    </button>
  );
}

export const CopyableCommand = ({ line }: { line: string }): VNode => (
  <div class="command">
    <code>{line}</code>
    <Copy text={line} what={line} />
  </div>
);

const STEPS = new Map(Object.entries({ ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }));

/** Keyboard props for a link in a long list. Tab reaches the first link, and the arrow keys move between links. */
export function roving(isFirst: boolean): { tabIndex: number; onKeyDown(event: KeyboardEvent): void } {
  return { tabIndex: isFirst ? 0 : -1, onKeyDown: rove };
}

function rove(event: KeyboardEvent): void {
  const step = STEPS.get(event.key);
  const link = event.target as HTMLAnchorElement;
  if (!step || event.altKey || event.metaKey) return;
  const links = [...(link.closest('.scroll')?.querySelectorAll('a') ?? [])];
  links[links.indexOf(link) + step]?.focus();
  event.preventDefault();
}
