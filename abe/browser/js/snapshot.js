// The page as inert HTML, with its shadow content, and the screen with its secrets painted over.
const MOST_HTML = 2000000;

function snapshot() {
  const inert = document.implementation.createHTMLDocument('');
  let left = 30000;
  const copy = node => {
    if (left-- <= 0 || node.nodeType === 8) return '';
    if (node.nodeType !== 1) return inert.createTextNode(node.textContent);
    if (node.matches('script,noscript,base,meta[http-equiv]')) return '';
    const twin = inert.importNode(node, false);
    for (const { name, value } of [...twin.attributes]) {
      if (/^on|^srcdoc$|^nonce$/i.test(name) || /^\s*javascript:/i.test(value)) twin.removeAttribute(name);
    }
    if (node.localName === 'input') twin.setAttribute('value', /password|hidden/.test(node.type) ? '' : node.value);
    if (node.matches('meta[name*=csrf i],meta[name*=token i]')) twin.setAttribute('content', '');
    if (node.shadowRoot) {
      const template = inert.createElement('template');
      template.setAttribute('shadowrootmode', 'open');
      template.content.append(...[...node.shadowRoot.childNodes].map(copy));
      twin.append(template);
    }
    if (node.localName === 'textarea') twin.textContent = node.value;
    else for (const child of node.childNodes) twin.append(copy(child));
    return twin;
  };
  return { html: copy(document.documentElement).outerHTML.slice(0, MOST_HTML), ...vitals };
}

function hideSecrets(secrets) {
  const holds = text => secrets.some(secret => text.includes(secret));
  walk(element => {
    const texts = [element.value, ...[...element.childNodes].filter(node => node.nodeType === 3).map(node => node.data)];
    if (texts.some(text => typeof text === 'string' && holds(text))) element.style.setProperty('-webkit-text-security', 'disc');
  });
  for (const child of childFrames()) child.abe.hideSecrets(secrets);
}
