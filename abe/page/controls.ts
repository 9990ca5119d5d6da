// Lists what a person could do on the screen.
import { Board } from './boards';
import { cardOf, isCardBeside, nameOfCard, nameOfPlace, selectorOfGrip, selectorOfPlace, wordsOfZone } from './cards';
import { pointToDrop } from './dragging';
import {
  type AnyElement, attribute, BUTTONS, childFrames, childrenOf, CLICKABLE, closest, contains, countIn, DIALOGS,
  elementAt, FIELDS, FURNITURE, isDisabled, isElement, isVisible, labelOf, MOST_ELEMENTS, namesOf, parentOf, pointOn, queryAll,
  ROWS, submits, tidy,
} from './elements';
import { complaints, describeField, type Field, groupOf, isCustomList, isInToolbar, isKeptFromPeople, isServedBy } from './fields';
import { shapeOfIcon } from './icons';
import { boxesOfOwnWords, selectorInOwnRecord } from './records';
import { showsNothing } from './screen';
import { type Cache, inside, linkSelector, remembered, selectorFor, stableClasses, textOf } from './selectors';
import { blocker } from './sight';
import { sortsOf } from './sorts';
import { listeners } from './watch';

declare global {
  interface Window { jQuery?: { _data?: (host: Node, key: 'events') => Record<string, { selector?: string }[]> | undefined } }
}

export interface Policy { exclude: string[]; allow: string[]; fields: string[]; own_words: string }
type Kind = 'click' | 'dblclick' | 'drag' | 'field' | 'hover' | 'keys' | 'scroll';
type AnyRule = CSSRule & Partial<Pick<CSSStyleRule, 'style' | 'selectorText' | 'cssRules'>>;

export interface Control {
  kind: Kind | 'link';
  label: string;
  name: string;
  href: string;
  selector: string;
  hints: string;
  method: string;
  disabled: boolean;
  is_button: boolean;
  is_option: boolean;
  is_switch: boolean;
  is_tab: boolean;
  in_toolbar: boolean;
  furniture: boolean;
  in_navigation: boolean;
  in_dialog: boolean;
  in_form: boolean;
  in_row: boolean;
  excluded: boolean;
  allowed: boolean;
  field?: Field;
  question?: string;
  submits?: boolean;
  validates?: boolean;
  ticked_rows?: number;
  signature?: string;
  group?: number;
  frame?: string;
  host?: string;
  to?: string;
  to_label?: string;
  reorders?: boolean;
}

interface Survey {
  url: string;
  title: string;
  controls: Control[];
  listens_to_keys: boolean;
  complaints: string[];
  cover: string; is_blank: boolean;
  is_cut: boolean;
}

const MOST_OF_A_KIND = 3;
const MOST_NAMED_OF_A_KIND = 30;
const MOST_CONTROLS = 400;
const MOST_ANSWERS = 4;

function handles(element: EventTarget, ...events: string[]): boolean {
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

export function isBehind(cover: Element | null, element: Element): boolean {
  if (!cover || contains(cover, element) || pointOn(element)) return false;
  const dialog = closest(element, DIALOGS);
  return !(dialog && pointOn(dialog));
}

// A dialog need not be marked as one: it floats over a backdrop that holds no other control.
function unmarkedDialogOf(button: Element, cache: Cache): Element | null {
  const box = closest(parentOf(button), node => /fixed|absolute/.test(getComputedStyle(node).position));
  const cover = box && inside(box, BUTTONS, cache).length <= MOST_ANSWERS && remembered(cache, blocker, blocker);
  return cover && inside(cover, CLICKABLE, cache).every(each => contains(box, each)) ? box : null;
}

// What a button answers to: the words of its dialog, or those around a form that has nothing to fill in.
function questionOf(button: AnyElement, cache: Cache): string {
  const { form } = button, bare = form && !inside(form, FIELDS, cache).some(isVisible);
  const box = closest(button, DIALOGS) ?? (bare ? parentOf(form) : unmarkedDialogOf(button, cache));
  if (!box || inside(box, BUTTONS, cache).length > MOST_ANSWERS) return '';
  const texts = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  let words = '';
  while (words.length < 300 && texts.nextNode()) {
    const holder = texts.currentNode.parentElement;
    if (holder && !holder.closest(`${CLICKABLE},label`) && holder.checkVisibility()) words = tidy(`${words} ${texts.currentNode.nodeValue}`, 300);
  }
  return words;
}

function signatureOf(element: Element): string {
  const place = closest(parentOf(element), node => stableClasses(node).length || node.matches('ul,ol,table,form,nav'));
  const describe = (node: Element | null) => (node ? [node.localName, ...stableClasses(node).slice(0, 3)].join('.') : '');
  return `${describe(place)}>${describe(element)}`;
}

const LISTS = '[role=menu],[role=listbox]';
const opensAList = (element: Element) => /true|menu/.test(attribute(element, 'aria-haspopup')) ||
  (!element.matches('[role=combobox]') && (element.matches(LISTS) || [...element.children].some(child => child.matches(LISTS))));
const isOption = (element: Element) => element.matches('[role=option],[role=radio],[role=listbox] a');

function hintsOf(element: Element): string {
  const icon = element.querySelector('i,svg,img,use,[class*=icon]');
  const own = ['id', 'class', 'name', 'title', 'aria-label', 'data-action', 'data-testid', 'data-confirm'];
  const drawn = ['class', 'src', 'data-icon', 'href', 'name', 'icon'].map(name => (icon ? attribute(icon, name).slice(-60) : ''));
  const svg = element.matches(BUTTONS) && !element.textContent.trim() && element.querySelector('svg');
  const shape = (svg && shapeOfIcon(svg)) || (opensAList(element) ? 'dots' : '');
  return tidy([shape, ...own.map(name => attribute(element, name)), ...drawn].join(' '), 240);
}

let elementsLeft = 0;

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

function candidates(board: Board): [AnyElement, Kind][] {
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

// Whether one of the settings' selectors names the element, or a box around it.
const isNamed = (element: Element, selectors: string[], exactly = false) => selectors.some(selector => {
  const [, css, text] = /^(?:text=|(.*?):has-text\()["']?(.*?)["']?\)?$/.exec(selector) ?? ['', selector, ''];
  try {
    const named = exactly ? element.matches(css) && element : closest(element, css || '*');
    return named && (!text || textOf(named).toLowerCase().includes(text.toLowerCase()));
  } catch {
    return false;
  }
});

const tickedRows = () => queryAll('input[type=checkbox]:checked:not([required]),[role=checkbox][aria-checked=true]')
  .filter(box => closest(box, ROWS) && !closest(box, 'thead,[role=menu],[role=listbox]')).length;
const addressOf = (element: Element) => (element.matches('a[href],area[href]') ? attribute(element, 'href') : '');
const resolved = (address: string) => (/^(#?$|#!$|javascript:)/i.test(address) ? '' : URL.parse(address, document.baseURI)?.href ?? '');

// A dialog's header and footer are its own.
const isFurniture = (element: Element, css: string) => Boolean(closest(element, `${css},${DIALOGS}`)?.matches(css) && !closest(closest(element, css), DIALOGS));

function isTab(element: Element): boolean {
  if (element.matches('[role=tab]')) return !element.matches('[aria-selected=true]');
  const part = closest(element, 'li') && attribute(element, 'href').startsWith('#') && document.getElementById(attribute(element, 'href').slice(1));
  return Boolean(part && !part.checkVisibility());
}

function describeControl(element: AnyElement, kind: Kind, policy: Policy, cache: Cache = new Map()): Control {
  const names = kind === 'scroll' ? [] : namesOf(element), href = kind === 'click' ? resolved(addressOf(element)) : '';
  const control: Control = {
    kind: href && !isOption(element) ? 'link' : kind, label: names[0]?.slice(0, 60).trim() ?? '', name: [...new Set(names)].join('\n'), href, selector: '',
    hints: hintsOf(element), disabled: isDisabled(element) || element.matches('.disabled,.is-disabled'),
    is_button: element.matches(`${BUTTONS},[role=menuitem]`),
    method: attribute(element, 'data-method') || attribute(element, 'data-turbo-method') ||
      (['post', 'put', 'patch', 'delete'].find(verb => element.hasAttribute(`hx-${verb}`)) ?? ''),
    furniture: isFurniture(element, FURNITURE), in_dialog: Boolean(closest(element, DIALOGS)),
    in_navigation: isFurniture(element, 'nav,[role=navigation]'),
    excluded: isNamed(element, policy.exclude), allowed: isNamed(element, policy.allow),
    in_form: Boolean(closest(element, 'form')), is_option: isOption(element),
    in_row: Boolean(closest(element, ROWS)), in_toolbar: kind !== 'field' && isInToolbar(element, cache),
    is_tab: isTab(element),
    is_switch: element.matches('[role=switch],[role=checkbox],[role=menuitemcheckbox],[aria-pressed]'),
  };
  if (kind === 'field') control.field = { ...describeField(element), given: policy.fields.find(css => isNamed(element, [css], true)) };
  if (kind !== 'click' || !element.matches(BUTTONS)) return control;
  const form = element.form ?? closest(element, 'form');
  control.question = questionOf(element, cache);
  control.submits = Boolean(form) && submits(element);
  if (form && control.submits) {
    const action = attribute(element, 'formaction') || attribute(form, 'action');
    control.href = action ? resolved(action) : location.href;
    control.method = form.querySelector<HTMLInputElement>('input[name=_method]')?.value || attribute(form, 'method');
    control.validates = !form.noValidate && !element.formNoValidate;
  }
  return control;
}

export const describeTarget = (element: Element, policy: Policy): Control =>
  ({ ...describeControl(element, element.matches(FIELDS) ? 'field' : 'click', policy), ticked_rows: tickedRows() });

// A card's words are content. What the drag does is told by the place, as with a bin.
export function describeDrag(grip: Element, place: Element, policy: Policy): Control {
  const card = cardOf(grip), own = describeControl(grip, 'drag', policy), name = nameOfPlace(place, card);
  const isNeighbour = isCardBeside(place, card);
  const end = pointToDrop(pointOn(grip) ?? { x: 0, y: 0 }, place), under = elementAt(end.x, end.y);
  const marks = place.textContent.trim() ? `${attribute(place, 'id')} ${attribute(place, 'class')}` : hintsOf(place);
  return {
    ...own, label: nameOfCard(card, grip), to_label: name,
    name: isNeighbour ? '' : `${name}\n${wordsOfZone(place, card)}`, hints: isNeighbour ? '' : tidy(marks, 240),
    is_button: false, in_row: true, ticked_rows: tickedRows(), allowed: isNamed(place, policy.allow),
    excluded: own.excluded || isNamed(under && contains(place, under) ? under : place, policy.exclude),
  };
}

export function anyPlaceFor(grip: Element): Element | undefined {
  const board = new Board();
  candidates(board);
  return board.placesFor(cardOf(grip)).at(0);
}

function dragsOn(board: Board, cover: Element | null, policy: Policy): Control[] {
  return board.moves(grip => !isBehind(cover, grip)).map(({ grip, place, reorders }) => {
    const control = describeDrag(grip, place, policy), to = selectorOfPlace(place, cardOf(grip));
    return { ...control, selector: selectorOfGrip(grip), signature: signatureOf(grip), to, reorders };
  });
}

// As a closed menu is, or a row's actions until the pointer comes: far outside the page, or unseen and deaf to clicks.
function isParked(element: Element): boolean {
  const { right, bottom } = element.getBoundingClientRect();
  return right + scrollX < -500 || bottom + scrollY < -500 ||
    (getComputedStyle(element).pointerEvents === 'none' && !element.checkVisibility({ opacityProperty: true }));
}

export function listControls(policy: Policy): Control[] {
  const cover = blocker(), cache: Cache = new Map(), counts = new Map<string, number>();
  const groups: Element[] = [], found: [AnyElement, Control][] = [];
  const count = (key: string) => countIn(counts, key);
  const boxes = boxesOfOwnWords(policy.own_words), board = new Board();
  for (const [element, kind] of candidates(board)) {
    if (found.length >= MOST_CONTROLS) break;
    if (!isVisible(element) && element.type !== 'file') continue;
    const host = kind !== 'field' && isParked(element) ? closest(element, node => node.matches(ROWS) && !isParked(node)) : undefined;
    if (host === null) continue;
    const address = kind === 'click' && !isOption(element) ? addressOf(element) : '', href = resolved(address);
    if (href && count(href) > 1) continue;
    const signature = signatureOf(element);
    if (href && count(`${signature} ${href.replace(/\d+/g, '').replace(/=[^&]*/g, '')}`) > MOST_OF_A_KIND * 2) continue;
    // ABE's own records are counted apart, since they often stand last in a long list.
    const isInOwn = !href && kind !== 'scroll' && (kind !== 'field' || element.type === 'checkbox') && boxes.size > 0 &&
      closest(parentOf(element), node => boxes.has(node)) !== null;
    if (count(`${kind} ${signature} ${isInOwn}`) > MOST_NAMED_OF_A_KIND * (href ? 2 : 1) || isBehind(cover, element)) continue;
    const label = kind === 'scroll' ? '' : labelOf(element);
    const named = `${label.replace(/\d+/g, '')} ${kind === 'field' ? element.name ?? '' : ''}`;
    if (!href && count(`${kind} ${signature} ${named} ${isInOwn}`) > MOST_OF_A_KIND * (kind === 'field' ? 2 : 1)) continue;
    const direct = href && address.length < 300 && !/[0-9a-f]{16}/.test(address);
    const inOwn = isInOwn && !closest(element, `form,${DIALOGS}`) && selectorInOwnRecord(element, boxes);
    const selector = inOwn || (direct ? linkSelector(element, address) : selectorFor(element, cache, kind !== 'scroll'));
    const control = { ...describeControl(element, kind, policy, cache), signature, selector };
    if (host) control.host = selectorFor(host, cache);
    if (kind === 'field') {
      const group = groupOf(element, cache);
      if (group && !groups.includes(group)) groups.push(group);
      control.group = group ? groups.indexOf(group) : -1;
    }
    found.push([element, control]);
  }
  for (const [element, control] of found) {
    if (control.kind !== 'click' || !element.matches(BUTTONS)) continue;
    const form = element.form ?? closest(element, 'form');
    control.group = form ? groups.indexOf(form) : groups.findIndex(group => isServedBy(group, element, cover, cache));
  }
  const controls = [...found.map(([, control]) => control), ...dragsOn(board, cover, policy)];
  childFrames().forEach(({ element, abe }, index) => {
    if (isBehind(cover, element)) return;
    const frame = selectorFor(element, cache);
    for (const control of abe.listControls(policy)) {
      const group = control.group !== undefined && control.group >= 0 ? control.group + 1000 * (index + 1) : -1;
      controls.push({ ...control, group, frame: control.frame ? `${frame} >>> ${control.frame}` : frame });
    }
  });
  return controls;
}

function coverOf(): string {
  const cover = blocker();
  // An app may itself be one box that fills the window.
  if (!cover || !queryAll(`${BUTTONS},${FIELDS}`).slice(0, 200).some(each => isVisible(each) && !contains(cover, each))) return '';
  const name = tidy(attribute(cover, 'title') || attribute(cover, 'aria-label') || cover.textContent).slice(0, 60);
  return `${cover.matches('iframe') || cover.querySelector('iframe') ? 'a frame' : 'a banner'}${name && ` (“${name}”)`}`;
}

export function survey(policy: Policy): Survey | null {
  if (!document.documentElement) return null; // Its first bytes have yet to come.
  const keys = [window, document, document.body].some(target => target && handles(target, 'keydown', 'keyup'));
  const controls = listControls(policy);
  return {
    url: location.href, title: tidy(document.title), controls, listens_to_keys: keys,
    complaints: complaints(),
    cover: coverOf(),
    is_blank: !controls.length && showsNothing(), is_cut: elementsLeft < 0 || controls.length >= MOST_CONTROLS,
  };
}
