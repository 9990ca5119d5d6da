// Finds the elements that a person could use, by their markup, their looks and what they listen to.
import type { Board } from './boards';
import { type AnyElement, childrenOf, CLICKABLE, closest, DIALOGS, FIELDS, FURNITURE, isElement, isVisible, LISTS, MOST_ELEMENTS, parentOf, queryAll } from './elements';
import { isCustomList, isKeptFromPeople } from './fields';
import { sortsOf } from './sorts';
import { listeners } from './watch';

declare global {
  interface Window { jQuery?: { _data?: (host: Node, key: 'events') => Record<string, { selector?: string }[]> | undefined } }
}

export type Kind = 'click' | 'dblclick' | 'drag' | 'field' | 'hover' | 'keys' | 'scroll';
type AnyRule = CSSRule & Partial<Pick<CSSStyleRule, 'style' | 'selectorText' | 'cssRules'>>;

export function handles(element: EventTarget, ...events: string[]): boolean {
  return events.some(handlersOf(element));
}

const HEARD = Object.fromEntries(
  'click dblclick mousedown mouseup pointerdown pointerover mouseenter mouseover keydown keyup dragover drop'.split(' ').map(name => [name, [`on${name}`, `__${name}`] as const]));

// Returns a test for the name of an event.
function handlersOf(element: EventTarget): (name: string) => unknown {
  const own = element as EventTarget & Record<string, object | undefined>;
  const keys = Object.keys(element), heard = listeners.get(element);
  const key = keys.find(name => name.startsWith('__reactProps') || name.startsWith('__reactEventH'));
  const properties = Object.keys((key && own[key]) || {}).map(name => name.toLowerCase().replace('double', 'dbl'));
  return name => heard?.has(name) || (key ? properties.includes(HEARD[name][0]) : own[HEARD[name][0]]) ||
    (keys.length > 0 && own[HEARD[name][1]]);
}

// jQuery hangs a delegated handler on an ancestor, and keeps the selector of its real targets.
function delegatedTargets(event: string): Set<Element> {
  const targets = new Set<Element>();
  const data = window.jQuery?._data;
  if (!data) return targets;
  for (const host of [document, ...queryAll('body,[id],[class]').slice(0, 2000).filter(each => listeners.has(each))]) {
    for (const { selector } of data(host, 'events')?.[event] ?? []) {
      try {
        if (selector) for (const target of host.querySelectorAll(selector)) targets.add(target);
      } catch { /* one of jQuery's own pseudo-classes */ }
    }
  }
  return targets;
}

let hoverRules: { sheets: number; rules: [host: string, target: string][] } = { sheets: -1, rules: [] };
function hoverHosts(): Set<Element | null> {
  if (hoverRules.sheets !== document.styleSheets.length) {
    hoverRules = { sheets: document.styleSheets.length, rules: [] };
    const read = (rules: Iterable<AnyRule>) => {
      for (const rule of rules) {
        const reveals = rule.style && ((rule.style.display && rule.style.display !== 'none') || rule.style.visibility === 'visible');
        for (const part of reveals ? rule.selectorText?.split(',') ?? [] : []) {
          const found = /^(.+?):hover(\s*[ >+~].+)$/.exec(part.trim());
          if (found && !part.includes('::')) hoverRules.rules.push([found[1], found[1] + found[2]]);
        }
        if (rule.cssRules) read(rule.cssRules);
      }
    };
    for (const sheet of document.styleSheets) {
      try { read(sheet.cssRules); } catch { /* of another origin */ }
    }
  }
  const hosts = new Set<Element | null>();
  for (const [host, target] of hoverRules.rules.slice(0, 100)) {
    try {
      for (const hidden of [...document.querySelectorAll(target)].slice(0, 20)) {
        const offers = hidden.matches(CLICKABLE) || hidden.querySelector(`${CLICKABLE},${FIELDS}`);
        if (offers && !isVisible(hidden)) hosts.add(hidden.parentElement?.closest(host) ?? hidden.previousElementSibling);
      }
    } catch { /* not a whole selector */ }
  }
  return hosts;
}

let elementsLeft = 0;
export const wasWalkCut = () => elementsLeft < 0;

// Calls `visit` for each rendered element, up to a limit.
export function walk(visit: (element: AnyElement, style: CSSStyleDeclaration, cursor: string, parentCursor: string | null) => void): void {
  elementsLeft = MOST_ELEMENTS;
  const descend = (element: AnyElement, parentCursor: string | null) => {
    if (elementsLeft-- <= 0) return;
    const style = getComputedStyle(element);
    if (style.display === 'none') return;
    const cursor = style.cursor;
    visit(element, style, cursor, parentCursor);
    if (element.localName === 'select' || element.isContentEditable) return;
    for (const child of childrenOf(element)) if (isElement(child)) descend(child, cursor);
  };
  if (document.body) descend(document.body, null);
}

// A box around one real control is that control, an open menu is its entries, and a dialog or a backdrop that hears clicks only closes.
function withoutWrappers(found: [AnyElement, Kind][]): [AnyElement, Kind][] {
  const areaOf = (element: Element) => { const box = element.getBoundingClientRect(); return box.width * box.height; };
  const vague = new Set<Element>(found.filter(([element, kind]) => kind === 'click' && !element.matches(CLICKABLE)).map(([element]) => element));
  const wrappers = new Set<Element>([...vague].filter(each => each.matches(DIALOGS) || areaOf(each) > innerWidth * innerHeight * 0.9));
  for (const [element] of vague.size ? found.filter(([each, kind]) => kind === 'click' && !vague.has(each)) : []) {
    const list = element.matches('[role^=menuitem],[role=option]') && closest(element, LISTS);
    if (list && vague.has(list)) wrappers.add(list);
    for (let box = parentOf(element), level = 0; box && level < 4; box = parentOf(box), level++) {
      if (vague.has(box) && areaOf(element) > areaOf(box) * 0.7) wrappers.add(box);
    }
  }
  return found.filter(([element, kind]) => kind !== 'click' || !wrappers.has(element));
}

export function candidates(board: Board): [AnyElement, Kind][] {
  const found: [AnyElement, Kind][] = [];
  const hosts = hoverHosts(), clicked = delegatedTargets('click'), doubled = delegatedTargets('dblclick');
  // A page that hears double clicks at the top most likely means them for the rows of its lists.
  const tops = [window, document, document.documentElement, document.body];
  if (tops.some(top => top && handles(top, 'dblclick') && !handles(top, 'pointerover'))) {
    for (const row of queryAll('li label,[role=row],tbody tr').slice(0, 3)) doubled.add(row);
  }
  const isSmall = (element: Element) => element.getElementsByTagName('*').length < 30 && !element.matches('body,form');
  const isLeaf = (element: Element) => isSmall(element) && !element.querySelector(`${CLICKABLE},${FIELDS}`);
  walk((element, style, cursor, parentCursor) => {
    const is = sortsOf(element, element.localName);
    if (is.field) {
      const opensPicker = () => element.matches('input:not([role=combobox])') && handles(element, 'click', 'mousedown');
      if ((!element.readOnly || opensPicker()) && !isKeptFromPeople(element, style)) found.push([element, 'field']);
      return;
    }
    if (is.control && isCustomList(element)) found.push([element, 'field']);
    // A framework's root listens to every event, which says nothing about it.
    const isRoot = listeners.has(element) && ['pointerover', 'dblclick', 'keyup'].every(name => listeners.get(element)?.has(name));
    const hasHandler = handlersOf(element), hears = (...events: string[]) => !isRoot && events.some(hasHandler);
    board.note(element, cursor, parentCursor, hears);
    const points = cursor === 'pointer' && parentCursor !== 'pointer';
    const labelled = element.localName === 'label' && element.control;
    if (labelled ? labelled.matches('[type=checkbox],[type=radio]') && !isVisible(labelled)
      : is.control || clicked.has(element) || (points && !closest(parentOf(element), 'a[href],button')) ||
        (hears('click', 'mousedown', 'pointerdown', 'mouseup') && isLeaf(element))) {
      found.push([element, 'click']);
    } else if (is.slider || (hears('keydown', 'keyup') && Number(element.tabIndex) >= 0)) {
      found.push([element, 'keys']);
    }
    if (doubled.has(element)) found.push([element, 'dblclick']);
    else if (hears('dblclick') && !is.control) {
      // A handler on a whole list is meant for the text of its rows.
      const row = isLeaf(element) ? element : element.querySelector('li label,li span,td') ?? (isSmall(element) && element);
      if (row) found.push([row, 'dblclick']);
    }
    if (hosts.has(element) || (hears('mouseenter', 'mouseover') && isSmall(element) &&
      (element.matches('[aria-haspopup]') || closest(element, FURNITURE) || !element.matches(CLICKABLE)))) {
      found.push([element, 'hover']);
    }
    if (/auto|scroll/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 200) found.push([element, 'scroll']);
  });
  for (const input of queryAll('input[type=file]')) if (!isVisible(input)) found.push([input, 'field']);
  if (document.documentElement?.scrollHeight > innerHeight + 200) found.push([document.documentElement, 'scroll']);
  return withoutWrappers(found);
}
