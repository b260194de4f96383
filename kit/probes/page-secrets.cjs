// Takes secrets off a page before Loki's screenshot. Playwright sends this function's source to the browser, so it can use
// nothing from outside itself.

/**
 * Puts a label in the place of each secret, now and whenever the page changes. `labels` holds [secret, label] pairs.
 * Returns all the text that the page can then show.
 */
module.exports = function replaceSecrets(labels) {
  /** No page shows these, and a change would load something else. */
  const ADDRESS = /^(src|srcset|srcdoc|href|xlink:href|action|data|poster|style)$/;
  /** A page that undoes each change, as an editor does, would otherwise hang. */
  let roundsLeft = 500;
  const observer = new MutationObserver(() => roundsLeft > 0 && replaceAll());

  /** Gathers the text nodes in their order, and the attributes and form fields, which have a `value`. */
  function gather(root, texts, fields) {
    if (labels.length > 0)
      observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      if (node.nodeType === Node.TEXT_NODE) {
        if (node.parentNode.localName !== 'script') texts.push(node);
        continue;
      }
      fields.push(...[...node.attributes].filter(({ name }) => !ADDRESS.test(name)));
      if (node.matches('input:not([type=file]), textarea')) fields.push(node);
      if (node.shadowRoot) gather(node.shadowRoot, texts, fields);
    }
  }

  const joined = (texts) => texts.map(({ data }) => data).join('');

  /** A secret may be spread over several nodes, as in highlighted code. The first of them gets the label. */
  function replaceAcross(texts, start, end, label) {
    let offset = 0;
    for (const node of texts) {
      const [from, to] = [Math.max(start - offset, 0), Math.min(end - offset, node.length)];
      const isFirst = start >= offset;
      offset += node.length;
      if (from < to) node.replaceData(from, to - from, isFirst ? label : '');
    }
  }

  function replaceAll() {
    const [texts, fields] = [[], []];
    gather(document, texts, fields);
    for (const [secret, label] of labels) {
      const text = joined(texts);
      const starts = [];
      for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + secret.length)) starts.push(at);
      for (const start of starts.reverse()) replaceAcross(texts, start, start + secret.length, label);
      for (const field of fields) if (field.value.includes(secret)) field.value = field.value.split(secret).join(label);
    }
    if (observer.takeRecords().length > 0) roundsLeft--;
    return [joined(texts), ...fields.map(({ value }) => value)].join('\n');
  }

  return replaceAll();
};
