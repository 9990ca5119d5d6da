// Says what one control is, and what it is called.
import type { Kind } from './candidates';
import { cardOf, isCardBeside, nameOfCard, nameOfPlace, wordsOfZone } from './cards';
import { pointToDrop } from './dragging';
import {
  type AnyElement, attribute, BUTTONS, CLICKABLE, closest, contains, DIALOGS, elementAt, FIELDS, FURNITURE, isDisabled, isVisible, LISTS,
  namesOf, parentOf, pointOn, queryAll, ROWS, submits, tidy,
} from './elements';
import { describeField, type Field, isInToolbar } from './fields';
import { shapeOfIcon } from './icons';
import { type Cache, inside, remembered, textOf } from './selectors';
import { blocker } from './sight';

export interface Policy { exclude: string[]; allow: string[]; fields: string[]; own_words: string }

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

const MOST_ANSWERS = 4;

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

const opensAList = (element: Element) => /true|menu/.test(attribute(element, 'aria-haspopup')) ||
  (!element.matches('[role=combobox]') && (element.matches(LISTS) || [...element.children].some(child => child.matches(LISTS))));
export const isOption = (element: Element) => element.matches('[role=option],[role=radio],[role=listbox] a');

function hintsOf(element: Element): string {
  const icon = element.querySelector('i,svg,img,use,[class*=icon]');
  const own = ['id', 'class', 'name', 'title', 'aria-label', 'data-action', 'data-testid', 'data-confirm'];
  const drawn = ['class', 'src', 'data-icon', 'href', 'name', 'icon'].map(name => (icon ? attribute(icon, name).slice(-60) : ''));
  const svg = element.matches(BUTTONS) && !element.textContent.trim() && element.querySelector('svg');
  const shape = (svg && shapeOfIcon(svg)) || (opensAList(element) ? 'dots' : '');
  return tidy([shape, ...own.map(name => attribute(element, name)), ...drawn].join(' '), 240);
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
export const addressOf = (element: Element) => (element.matches('a[href],area[href]') ? attribute(element, 'href') : '');
export const resolved = (address: string) => (/^(#?$|#!$|javascript:)/i.test(address) ? '' : URL.parse(address, document.baseURI)?.href ?? '');

// A dialog's header and footer are its own.
const isFurniture = (element: Element, css: string) => Boolean(closest(element, `${css},${DIALOGS}`)?.matches(css) && !closest(closest(element, css), DIALOGS));

function isTab(element: Element): boolean {
  if (element.matches('[role=tab]')) return !element.matches('[aria-selected=true]');
  const part = closest(element, 'li') && attribute(element, 'href').startsWith('#') && document.getElementById(attribute(element, 'href').slice(1));
  return Boolean(part && !part.checkVisibility());
}

export function describeControl(element: AnyElement, kind: Kind, policy: Policy, cache: Cache = new Map()): Control {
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
