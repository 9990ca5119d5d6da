// The page as inert HTML, with its styles and shadow content, and the screen with its secrets painted over.
import { walk } from './candidates';
import { type AnyElement, childFrames, isElement, isText } from './elements';
import { vitals } from './vitals';

type Twins = Iterable<[original: AnyElement, twin: Element]>;
interface StyleReader { missedSheet: boolean; room: number; read: (sheet: CSSStyleSheet | null) => string }

const MOST_HTML = 4000000;
const MOST_CSS = 1500000;
const MOST_PICTURE_PIXELS = 500000;
// What is kept of each element's look when a style sheet of another origin cannot be read.
const COMPUTED_STYLES = `display position top right bottom left z-index float box-sizing width height min-width min-height
  max-width max-height margin-top margin-right margin-bottom margin-left padding-top padding-right padding-bottom padding-left
  border-top border-right border-bottom border-left border-radius flex flex-flow align-items align-self justify-content gap
  grid-template-columns grid-area overflow visibility opacity transform color background-color box-shadow font-family font-size
  font-style font-weight line-height text-align text-decoration-line text-transform white-space vertical-align list-style-type
  border-collapse`.split(/\s+/);

const CSS_ESCAPE = String.raw`\\(?:[\da-f]{1,6}\s?|[^])`;
const CSS_STRING = String.raw`"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'`;
const CSS_TOKEN = new RegExp(String.raw`/\*[^]*?\*/|url\(\s*(${CSS_STRING}|(?:[^)\\]|\\[^])*)\s*\)|(${CSS_STRING})` +
  String.raw`|([.#]?)((?:[\w\u0080-\uffff-]|${CSS_ESCAPE})+)|</`, 'gi');
const unescapeCss = (text: string) => text.replace(new RegExp(CSS_ESCAPE, 'gi'), escape =>
  /^.[\da-f]/i.test(escape) ? String.fromCodePoint(Math.min(parseInt(escape.slice(1), 16), 0x10ffff)) : escape[1]);

// Secrets are taken out later by searching the text, so nothing may stay in a spelling that only CSS has.
export function plainCss(css: string): string {
  // eslint-disable-next-line no-control-regex -- a CSS string cannot hold these unescaped
  const quoted = (text: string) => /["\\\0-\x1f]|<\//.test(text) ? '""' : `"${text}"`;
  return css.replace(CSS_TOKEN, (token, address?: string, string?: string, mark?: string, name?: string) => {
    if (string) return quoted(unescapeCss(string.slice(1, -1)));
    if (address !== undefined) return isWordlessData(address.replace(/^["']|["']$/g, '')) ? token : 'url("data:,")';
    if (!name) return ' ';
    if (!name.includes('\\')) return token;
    const plain = unescapeCss(name);
    if (mark) return mark === '.' ? `[class~=${quoted(plain)}]` : `:is(#_,[id=${quoted(plain)}])`;
    return /^[\w-]+$/.test(plain) ? plain : '_';
  });
}

// Any other address cannot be loaded by the copy, and may hold a token.
export function isWordlessData(address: string): boolean {
  if (/^data:(image\/(png|gif|jpeg|webp|avif)|font\/\w+);base64,[\w+/=]*$/i.test(address)) return true;
  return /^data:image\/svg\+xml[^,]*(?<!base64),/i.test(address) && !/\\(?!")|<\/style/i.test(address)
    && !/>[^<]*\w/.test(unescape(address));
}

function styleReader(classes: Set<string>): StyleReader {
  // Frameworks bring thousands of rules for classes that the page does not use.
  const isUnused = (selector?: string) => selector && !/[([\\]/.test(selector)
    && selector.split(',').every(part => part.match(/(?<=\.)[^\s.#:>+~*&]+/g)?.some(name => !classes.has(name)));
  const within = (media: MediaList, css: string) => media.length ? `@media ${plainCss(media.mediaText)} {\n${css}}\n` : css;
  const ruleText = (rule: CSSRule & { selectorText?: string }): string => {
    if (rule instanceof CSSImportRule) {
      const css = read(rule.styleSheet);
      return rule.layerName === null ? css : `@layer ${plainCss(rule.layerName)} {\n${css}}\n`;
    }
    if (reader.room <= 0 || isUnused(rule.selectorText)) return '';
    if (rule instanceof CSSMediaRule) return within(rule.media, [...rule.cssRules].map(ruleText).join(''));
    const css = rule.cssText;
    if (css.length > reader.room) return '';
    reader.room -= css.length;
    return `${plainCss(css)}\n`;
  };
  const read = (sheet: CSSStyleSheet | null) => {
    try {
      return !sheet || sheet.disabled ? '' : within(sheet.media, [...sheet.cssRules].map(ruleText).join(''));
    } catch {
      reader.missedSheet = true;
      return '';
    }
  };
  const reader = { missedSheet: false, room: MOST_CSS, read };
  return reader;
}

function computedStyles(twins: Twins): string {
  const numbers = new Map<string, number>();
  for (const [element, twin] of twins) {
    if (element.getRootNode() !== document || element.closest('head, svg *')) continue;
    const styles = element.computedStyleMap();
    const shown = element.parentElement?.getClientRects().length !== 0 || element.getClientRects().length;
    // A control loses the browser's own look once its border or background is set, even to the same value.
    const isPlainControl = element.matches('input, button') && /inset|outset/.test(String(styles.get('border-top-style')));
    const names = COMPUTED_STYLES.filter(name => !isPlainControl || !/^(border|background)/.test(name));
    const css = (shown ? names : ['display']).map(name => `${name}:${String(styles.get(name))}`).join(';');
    if (!numbers.has(css)) numbers.set(css, numbers.size);
    twin.setAttribute('data-abe-style', String(numbers.get(css)));
  }
  return [...numbers].map(([css, number]) => `:not(#_)[data-abe-style="${number}"] {${plainCss(css)}}\n`).join('');
}

const isPicture = (element: Element): element is HTMLImageElement => element.localName === 'img';

// The pictures in view, as far as the page may read them. The others keep their size.
function inlinePictures(twins: Twins): void {
  let room = MOST_PICTURE_PIXELS;
  for (const [picture, twin] of twins) {
    if (!isPicture(picture) || !isPicture(twin) || !picture.naturalWidth) continue;
    const { width, height, top, bottom } = picture.getBoundingClientRect();
    Object.assign(twin.style, { width: `${picture.width}px`, height: `${picture.height}px` });
    if (!width || !height || bottom < 0 || top > innerHeight || room < 1000) continue;
    const { naturalWidth, naturalHeight } = picture;
    const scale = Math.sqrt(Math.min(width * height, room / 2) / (naturalWidth * naturalHeight));
    const canvas = Object.assign(document.createElement('canvas'), { width: Math.ceil(naturalWidth * scale), height: Math.ceil(naturalHeight * scale) });
    room -= canvas.width * canvas.height;
    try {
      canvas.getContext('2d')?.drawImage(picture, 0, 0, canvas.width, canvas.height);
      twin.src = canvas.toDataURL('image/webp', .6);
      twin.removeAttribute('srcset');
    } catch { /* It is of another origin. */ }
  }
}

export function snapshot(): { html: string } & typeof vitals {
  if (!document.documentElement) return { html: '', ...vitals };
  const inert = document.implementation.createHTMLDocument('');
  const twins = new Map<Element, Element>(), styles = new Map<Element, CSSStyleSheet[]>(), classes = new Set<string>();
  const styleFor = (sheets: CSSStyleSheet[]) => {
    const style = inert.createElement('style');
    styles.set(style, sheets);
    return style;
  };
  let left = 30000;
  const copy = (node: Node): Node | string => {
    if (left-- <= 0 || node.nodeType === 8) return '';
    if (!isElement(node)) return inert.createTextNode(node.textContent ?? '');
    if (node.matches('style,link')) return node.sheet ? styleFor([node.sheet]) : '';
    if (node.matches('script,noscript,base,meta[http-equiv],picture>source')) return '';
    return copyElement(node);
  };
  const copyElement = (node: AnyElement): Element => {
    const twin = inert.importNode(node, false);
    twins.set(node, twin);
    for (const name of node.classList) classes.add(name);
    for (const { name, value } of [...twin.attributes]) {
      if (/^on|^srcdoc$|^nonce$/i.test(name) || /^\s*javascript:/i.test(value)) twin.removeAttribute(name);
      else if (name === 'style') twin.setAttribute(name, plainCss(value));
    }
    if (node.localName === 'input') twin.setAttribute('value', /password|hidden/.test(node.type ?? '') ? '' : node.value ?? '');
    if (node.localName === 'input') twin.toggleAttribute('checked', node.checked);
    if (node.localName === 'option') twin.toggleAttribute('selected', node.selected);
    if (node.matches('meta[name*=csrf i],meta[name*=token i]')) twin.setAttribute('content', '');
    if (node.shadowRoot) {
      const template = inert.createElement('template');
      template.setAttribute('shadowrootmode', 'open');
      template.content.append(...[...node.shadowRoot.childNodes].map(copy), styleFor(node.shadowRoot.adoptedStyleSheets));
      twin.append(template);
    }
    if (node.localName === 'textarea') twin.textContent = node.value ?? '';
    else for (const child of node.childNodes) twin.append(copy(child));
    return twin;
  };
  const root = copyElement(document.documentElement), last = styleFor(document.adoptedStyleSheets);
  (root.querySelector('head') ?? root).append(last);
  const reader = styleReader(classes);
  for (const [style, sheets] of styles) style.textContent = [...sheets].map(reader.read).join('');
  if (reader.missedSheet) last.append(computedStyles([...twins].slice(0, 2000)));
  for (const style of styles.keys()) if (!style.textContent) style.remove();
  inlinePictures(twins);
  const html = root.outerHTML;
  // Cut at a tag, since half a secret would not be found.
  return { html: html.length > MOST_HTML ? html.slice(0, html.lastIndexOf('<', MOST_HTML)) : html, ...vitals };
}

const hiddenSecrets: AnyElement[] = [];
export function hideSecrets(secrets: string[]): boolean {
  const holds = (text: string) => secrets.some(secret => text.includes(secret));
  walk(element => {
    const texts = [element.value, ...[...element.childNodes].filter(isText).map(node => node.data)];
    if (!texts.some(text => typeof text === 'string' && holds(text))) return;
    hiddenSecrets.push(element);
    element.style?.setProperty('-webkit-text-security', 'disc');
  });
  for (const child of childFrames()) child.abe.hideSecrets(secrets);
  return true;
}

export function showSecrets(): void {
  for (const element of hiddenSecrets.splice(0)) element.style?.removeProperty('-webkit-text-security');
  for (const child of childFrames()) child.abe.showSecrets();
}
