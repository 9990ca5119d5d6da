// Small questions about elements, across shadow roots.
import type { Offered } from './index';
import { wrap } from './native';

// An element with what only some sorts have. Asking for the property, not the class, also serves custom elements.
export interface AnyElement extends Element, Partial<HTMLOrSVGElement>, Partial<ElementCSSInlineStyle> {
  checked?: boolean;
  control?: AnyElement | null;
  files?: FileList | null;
  form?: HTMLFormElement | null;
  formNoValidate?: boolean;
  innerText?: string;
  isContentEditable?: boolean;
  labels?: NodeListOf<HTMLLabelElement> | null;
  list?: HTMLDataListElement | null;
  maxLength?: number;
  minLength?: number;
  name?: string;
  noValidate?: boolean;
  options?: Iterable<HTMLOptionElement>;
  origin?: string;
  pathname?: string;
  position?: number;
  readOnly?: boolean;
  required?: boolean;
  select?: () => void;
  selected?: boolean;
  selectedIndex?: number;
  sheet?: CSSStyleSheet | null;
  spellcheck?: boolean;
  type?: string;
  validationMessage?: string;
  validity?: ValidityState;
  value?: string;
}
export interface Point { x: number; y: number }
interface ChildFrame { element: Element; abe: Offered }

export const FIELDS = 'input:not([type=hidden],[type=submit],[type=button],[type=reset],[type=image]),select,textarea,' +
  '[contenteditable]:not([contenteditable=false]),[role=textbox][aria-multiline=true]:not([contenteditable],[aria-readonly=true],:has(textarea,[contenteditable]))';
export const BUTTONS = 'button,input[type=submit],input[type=button],input[type=image],[role=button]';
export const CLICKABLE = `${BUTTONS},a[href],area[href],summary,[onclick],[role=link],[role=tab],[role=menuitem],` +
  '[role=menuitemcheckbox],[role=menuitemradio],[role=option],[role=checkbox],[role=radio],[role=switch],' +
  '[role=treeitem],[role=combobox]';
export const LISTS = '[role=menu],[role=listbox]';
export const DIALOGS = 'dialog[open],[role=dialog],[role=alertdialog],[aria-modal=true]';
export const FURNITURE = 'header,nav,footer,aside,[role=banner],[role=navigation],[role=contentinfo]';
export const ROWS = 'li,tr,[role=row],[role=listitem],[role=option]';
export const MOST_ELEMENTS = 12000;
const MOST_LIKE_SHAPES = 6;
const shadowRoots = new Set<WeakRef<ShadowRoot>>();

export function installElements(): void {
  wrap(Element.prototype, 'attachShadow', (attach, self, values) => {
    const root = Reflect.apply(attach, self, values);
    if (root.mode === 'open') shadowRoots.add(new WeakRef(root));
    return root;
  });
}

export const isElement = (node: Node): node is AnyElement => node.nodeType === 1;
export const isText = (node: Node): node is Text => node.nodeType === 3;

export const tidy = (text: string | number | null | undefined, length = 80) => String(text ?? '').slice(0, 2000).replace(/\s+/g, ' ').trim().slice(0, length);
// Never ends within a long word, which may be a secret that could then not be recognised.
export function wholeWords(text: string, length: number): string {
  const longer = tidy(text, length + 1);
  return longer.length > length ? longer.slice(0, length).replace(/\s*[!-~]{8,}$/, '').trim() : longer;
}
const rootOf = (node: Node): Node & Partial<Pick<ShadowRoot, 'host' | 'getElementById'>> => node.getRootNode();
export const parentOf = (node: Element): AnyElement | null => node.assignedSlot ?? node.parentElement ?? rootOf(node).host ?? null;
// A field named "id" or "action" hides that property of its form, so attributes are read instead.
export const attribute = (element: Element, name: string) => Element.prototype.getAttribute.call(element, name) ?? '';

export function closest(element: AnyElement | null, test: string | ((node: AnyElement) => unknown)): AnyElement | null {
  for (let node = element; node; node = parentOf(node)) {
    if (typeof test === 'string' ? node.matches(test) : test(node)) return node;
  }
  return null;
}
export const contains = (outer: Element, inner: Element) => Boolean(closest(inner, node => node === outer));

export function roots(): (Document | ShadowRoot)[] {
  const found: (Document | ShadowRoot)[] = [document];
  for (const reference of shadowRoots) {
    const root = reference.deref();
    if (!root) shadowRoots.delete(reference);
    else if (root.host.isConnected) found.push(root);
  }
  return found;
}
export const queryAll = <Found extends Element = AnyElement>(css: string) => roots().flatMap(root => [...root.querySelectorAll<Found>(css)]);

export function countIn(counts: Map<string, number>, key: string): number {
  const count = (counts.get(key) ?? 0) + 1;
  counts.set(key, count);
  return count;
}

// A chart draws thousands of shapes side by side, and the first few that are alike stand for the rest.
function withoutLikeShapes(children: Node[]): Node[] {
  const counts = new Map<string, number>();
  return children.filter(child => {
    if (!isElement(child) || (child.firstChild && child.textContent.trim())) return true;
    const kind = child.localName + child.getAttribute('class') + child.getAttribute('role') + child.getAttribute('href') + child.getAttribute('aria-label');
    return countIn(counts, kind) <= MOST_LIKE_SHAPES;
  });
}

export function childrenOf(element: Element): Node[] | NodeListOf<ChildNode> {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  const assigned = element.localName === 'slot' ? (element as HTMLSlotElement).assignedNodes() : [];
  if (assigned.length) return assigned;
  // Much quicker than going through `childNodes`.
  const children: Node[] = [];
  for (let child = element.firstChild; child; child = child.nextSibling) children.push(child);
  const isDrawing = children.length > MOST_LIKE_SHAPES && element instanceof SVGElement && element.localName !== 'foreignObject';
  return isDrawing ? withoutLikeShapes(children) : children;
}

export function isVisible(element: Element): boolean {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  return box.width > 0 && box.height > 0;
}

export const isDisabled = (element: Element) => element.matches(':disabled') || Boolean(closest(element, '[aria-disabled=true],[inert]'));
export const submits = (element: AnyElement) => /^(submit|image)$/.test(element.type ?? '');
export const countControls = () => queryAll(`${CLICKABLE},${FIELDS}`).slice(0, 2000).filter(isVisible).length;

export function childFrames(): ChildFrame[] {
  return queryAll<HTMLIFrameElement>('iframe,frame').slice(0, 10).flatMap(element => {
    try {
      const abe = element.contentWindow?.__abe;
      return abe && isVisible(element) ? [{ element, abe }] : [];
    } catch {
      return []; // of another origin
    }
  });
}

export function elementAt(x: number, y: number): Element | null {
  let element = document.elementFromPoint(x, y);
  for (let inner; (inner = element?.shadowRoot?.elementFromPoint(x, y)) && inner !== element;) element = inner;
  return element;
}

// A point at which a click lands on the element, or null if it is covered or out of view.
export function pointOn(element: Element): Point | null {
  for (const box of [...element.getClientRects()].slice(0, 3)) {
    const left = Math.max(box.left, 0), right = Math.min(box.right, innerWidth);
    const top = Math.max(box.top, 0), bottom = Math.min(box.bottom, innerHeight);
    if (left >= right || top >= bottom) continue;
    for (const [across, down] of [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]]) {
      const point = { x: left + (right - left) * across, y: top + (bottom - top) * down };
      const hit = elementAt(point.x, point.y);
      if (hit && (contains(element, hit) || hit.closest('label')?.control === element)) return point;
    }
  }
  return null;
}

function ownLabel(label: Element): string {
  const copy = [...label.childNodes].filter(node => !(isElement(node) && node.matches('select,textarea,input,button')));
  return copy.map(node => node.textContent).join(' ');
}

// With what its slots show, and what its shadow root does.
function shownText(element: AnyElement, depth = 0): string {
  const isComposed = element.shadowRoot ?? (element.getRootNode() !== document && (element.localName === 'slot' || element.querySelector('slot')));
  if (!isComposed || depth > 8) return element.innerText ?? element.textContent;
  const isShown = (node: Element) => node.localName === 'slot' || node.checkVisibility();
  const parts = [...childrenOf(element)].map(node => (isText(node) ? node.data : isElement(node) && isShown(node) ? shownText(node, depth + 1) : ''));
  return parts.join(' ');
}

// A custom element is named from outside, and keeps the real control in its shadow root.
function nameOfHost(element: Element): string {
  const heightOf = (each: Element) => each.getBoundingClientRect().height;
  for (let host = rootOf(element).host; host && heightOf(host) < heightOf(element) + 40; host = rootOf(host).host) {
    const { label } = host as Element & { label?: unknown };
    const name = attribute(host, 'aria-label') || attribute(host, 'title') || (typeof label === 'string' ? label : '');
    if (name) return name;
  }
  return '';
}

// All that it is called, the likeliest to be read first.
export function namesOf(element: AnyElement): string[] {
  const root = rootOf(element);
  const isButton = element.matches('input[type=submit],input[type=button],input[type=reset]');
  const isField = element.matches('input,select,textarea') || element.isContentEditable;
  return [
    attribute(element, 'aria-label'),
    attribute(element, 'aria-labelledby').split(' ').map(id => root.getElementById?.(id)?.textContent ?? '').join(' '),
    element.labels?.[0] && ownLabel(element.labels[0]),
    isButton ? element.value : !isField && shownText(element),
    attribute(element, 'placeholder'),
    attribute(element, 'title'),
    attribute(element, 'alt') || element.querySelector<HTMLImageElement>('img[alt]')?.alt,
    nameOfHost(element),
    attribute(element, 'name'),
    !isField && element.querySelector('svg title')?.textContent,
    !isField && element.querySelector('[aria-label]')?.getAttribute('aria-label'),
  ].map(name => tidy(name || '', 300)).filter(Boolean);
}

export const labelOf = (element: Element) => namesOf(element)[0]?.slice(0, 60).trim() ?? '';
