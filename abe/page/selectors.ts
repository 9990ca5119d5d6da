// Writes selectors that outlive a reload, and finds their elements again. They are valid Playwright selectors.
import { type AnyElement, attribute, isVisible, labelOf, parentOf, queryAll, roots, tidy, wholeWords } from './elements';
import { nameFor, roleOf, ROLES } from './roles';

export type Cache = Map<unknown, unknown>;
type Description = [css: string, text?: string];

export const quote = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replace(/\n/g, '\\a ')}"`;
const MANY_MATCHES = 100;
const MOST_INSIDE = 3000;
const BY_ROLE = /^role=(\w+)\[name="((?:[^"\\]|\\.)*)"\]$/;
const STATE_CLASS = /(^|[-_])(active|selected|open|opened|closed|focus|focused|hover|hovered|current|checked|expanded|collapsed|disabled|show|shown|visible|completed|editing|dirty|pristine|touched|untouched|valid|invalid|empty)$/i;

// Generated names hold digits or a hash, and change with every build or every load.
export const isStable = (name: string) => /^[a-z][a-z_-]{0,50}\d?$/i.test(name) && !/^(css|sc|jsx|svelte|ng|emotion)-/.test(name) &&
  !/[A-Z].?[A-Z].*[a-z]|__[A-Za-z]{5}$|[a-f]{7}/.test(name) && !/^[a-z]{1,2}\d$/i.test(name);
const stableOfClasses = new Map<string, string[]>();
export function stableClasses(element: Element): string[] {
  const classes = attribute(element, 'class');
  if (stableOfClasses.size > 5000) stableOfClasses.clear();
  if (!stableOfClasses.has(classes)) stableOfClasses.set(classes, [...element.classList].filter(name => isStable(name) && !STATE_CLASS.test(name)));
  return stableOfClasses.get(classes) ?? [];
}

export function textOf(element: AnyElement): string {
  if (element.matches('input[type=submit],input[type=button]')) return element.value ?? '';
  return element.textContent + (element.shadowRoot?.textContent ?? '');
}

// `cache` holds what has been worked out, for the length of one survey.
export function remembered<Value>(cache: Cache, key: unknown, work: () => Value): Value {
  if (!cache.has(key)) cache.set(key, work());
  return cache.get(key) as Value;
}

// For each box, what matches inside it, also in shadow roots and slots.
function byAncestor(css: string): Map<Element, Element[]> {
  const found = new Map<Element, Element[]>();
  for (const element of queryAll(css).slice(0, MOST_INSIDE)) {
    for (let box = parentOf(element); box; box = parentOf(box)) remembered(found, box, (): Element[] => []).push(element);
  }
  return found;
}

export function inside(box: Element, css: string, cache: Cache): Element[] {
  if (remembered(cache, roots, roots).length > 1) return remembered(cache, `above ${css}`, () => byAncestor(css)).get(box) ?? [];
  return remembered(remembered(cache, `inside ${css}`, (): Cache => new Map()), box, () => [...box.querySelectorAll(css)]);
}

// An iterator, since a long table has thousands and the first few mostly do.
export function matching(css: string, text?: string, cache: Cache = new Map()): IteratorObject<AnyElement, undefined> {
  const [, role, name] = BY_ROLE.exec(css) ?? [];
  if (role && role in ROLES) {
    const plain = name.replace(/\\(.)/g, '$1'), names = remembered(cache, 'names', (): Cache => new Map());
    return matching(ROLES[role], undefined, cache).filter(each => roleOf(each) === role && remembered(names, each, () => nameFor(each)) === plain);
  }
  const wanted = text?.toLowerCase();
  const holds = (element: Element, part: string) => remembered(cache, element, () => tidy(textOf(element), 2000).toLowerCase()).includes(part);
  return remembered(cache, `all ${css}`, () => queryAll(css)).values().filter(element => (!wanted || holds(element, wanted)) && isVisible(element));
}

export function* descriptions(element: AnyElement, byText: boolean): Generator<Description> {
  const tag = CSS.escape(element.localName);
  const by = (name: string) => `${tag}[${name}=${quote(attribute(element, name))}]`;
  const has = (name: string) => attribute(element, name) && attribute(element, name).length <= 200;
  for (const name of ['data-testid', 'data-test', 'data-cy']) if (has(name)) yield [by(name)];
  if (isStable(attribute(element, 'id'))) yield [`#${attribute(element, 'id')}`];
  const isField = element.matches('input,select,textarea') || element.isContentEditable;
  if (has('name') && isField && !/\d{3}|:/.test(element.name ?? '')) {
    const isChoice = element.matches('[type=radio],[type=checkbox],[type=submit]') && has('value');
    yield [by('name') + (isChoice ? `[value=${quote(element.value ?? '')}]` : '')];
  }
  const name = byText && roleOf(element) ? nameFor(element) : null;
  // Counts and prices change, so a name with figures is left to the descriptions below.
  if (name && name.length <= 40 && !/\d|>>/.test(name)) yield [`role=${roleOf(element)}[name=${quote(name)}]`];
  const classes = stableClasses(element).slice(0, 2).map(name => `.${name}`).join('');
  const role = has('role') ? `[role=${quote(attribute(element, 'role'))}]` : '';
  // What a field shows is its value. Counts and prices change too, so only the words before them are kept.
  const whole = !byText || isField || element.matches('[role=combobox],[role=slider],[role=spinbutton]') ? '' : wholeWords(textOf(element), 40);
  const words = whole.replace(/[\s([]*\d.*/, '');
  const base = element.matches('a,button,summary') ? tag : tag + (role || classes);
  // Text that is edited in place is data too.
  const isText = whole && !role && !element.matches('a,button,summary,input');
  const marks = [...['aria-label', 'title'].filter(has).map(by), ...(/edit/i.test(classes) ? [tag + classes] : [])];
  for (const css of isText ? marks : []) if (queryAll(css).length === 1) yield [css];
  if (words.length >= 3 && words !== whole) yield [base, words];
  if (whole) yield [base, whole];
  for (const name of ['aria-label', 'placeholder', 'title', 'alt']) if (has(name)) yield [by(name)];
  if (element.matches('input[type=submit],input[type=button]') && has('value')) yield [by('value')];
  if (classes || role) yield [tag + (classes || role)];
  const typed = has('type') ? by('type') : element.isContentEditable ? `${tag}[contenteditable]` : tag;
  const anchor = element.parentElement?.closest('[id]');
  if (anchor && isStable(attribute(anchor, 'id'))) yield [`#${attribute(anchor, 'id')} ${typed}`];
  yield [typed];
}

export function selectorFor(element: Element, cache: Cache = new Map(), byText = true): string {
  let best: { count: number; index: number; written: string } | null = null;
  for (const [css, text] of descriptions(element, byText)) {
    const written = text ? `${css}:has-text(${quote(text)})` : css;
    const first = remembered(cache, written, () => matching(css, text, cache).take(MANY_MATCHES).toArray());
    const found = first.length < MANY_MATCHES || first.includes(element) ? first
      : remembered(cache, `every ${written}`, () => matching(css, text, cache).toArray());
    const index = found.indexOf(element);
    if (index === 0 || (index < 0 && !text && !isVisible(element))) return written;
    if (index > 0 && (!best || found.length < best.count)) best = { count: found.length, index, written };
    if (best && css === element.localName && !text) break;
  }
  return best ? `${best.written}${BY_ROLE.test(best.written) ? '' : ':visible'} >> nth=${best.index}` : element.localName;
}

// For the generated tests. Empty unless the element is the first that a person would find by that role and name.
export function selectorByRole(element: AnyElement): string {
  const isLink = element.matches('a[href]:not([role])');
  const role = isLink ? 'link' : roleOf(element), name = role && nameFor(element);
  if (!name || name.length > 60 || /\d/.test(name)) return '';
  const selector = `role=${role}[name=${quote(name)}]`;
  const first = isLink ? matching('a[href]').find(each => nameFor(each) === name) : matching(selector).next().value;
  return first === element ? selector : '';
}

// The origin stays out, so that the step can be replayed on another one.
export function linkSelector(element: Element, address: string): string {
  const absolute = address.startsWith(`${location.origin}/`);
  if (absolute && address.length === location.origin.length + 1) return selectorFor(element);
  return `${element.localName}[href${absolute ? '$' : ''}=${quote(address.slice(absolute ? location.origin.length : 0))}]`;
}

// Throws on a selector that only Playwright understands.
export function find(whole: string, evenHidden: boolean, label?: string): AnyElement | null | undefined {
  const [, scope, word, selector = ''] = /^(?:([\w.-]+):has-text\("([a-z]+)"\) >> (?!nth=))?(.*)$/s.exec(whole) ?? [];
  const rows = scope && matching(scope, word).toArray();
  const [, css = '', text, index] = /^(.*?)(?::has-text\("((?:[^"\\]|\\.)*)"\))?(?:(?::visible|(?<=^role=.*"\])) >> nth=(\d+))?$/s.exec(selector) ?? [];
  const all = matching(css, text?.replace(/\\(.)/g, '$1')).filter(each => !rows || rows.some(row => row.contains(each)))
    .take(Number(index ?? 50) + 1).toArray();
  // "Delete" is also part of "Delete all".
  const found = (label && !index && all.find(each => labelOf(each) === label)) || all[Number(index ?? 0)];
  return found ?? (evenHidden && !BY_ROLE.test(css) ? queryAll(css)[0] : null);
}
