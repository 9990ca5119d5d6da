// Lists what a person could do on the screen.
import { Board } from './boards';
import { candidates, handles, wasWalkCut } from './candidates';
import { cardOf, selectorOfGrip, selectorOfPlace } from './cards';
import { addressOf, type Control, describeControl, describeDrag, isOption, type Policy, resolved } from './describing';
import {
  type AnyElement, attribute, BUTTONS, childFrames, closest, contains, countIn, DIALOGS, FIELDS, isVisible, labelOf, parentOf, pointOn,
  queryAll, ROWS, tidy,
} from './elements';
import { complaints, groupOf, isServedBy } from './fields';
import { boxesOfOwnWords, selectorInOwnRecord } from './records';
import { showsNothing } from './screen';
import { type Cache, linkSelector, selectorFor, stableClasses } from './selectors';
import { blocker } from './sight';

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

export function isBehind(cover: Element | null, element: Element): boolean {
  if (!cover || contains(cover, element) || pointOn(element)) return false;
  const dialog = closest(element, DIALOGS);
  return !(dialog && pointOn(dialog));
}

function signatureOf(element: Element): string {
  const place = closest(parentOf(element), node => stableClasses(node).length || node.matches('ul,ol,table,form,nav'));
  const describe = (node: Element | null) => (node ? [node.localName, ...stableClasses(node).slice(0, 3)].join('.') : '');
  return `${describe(place)}>${describe(element)}`;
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
    is_blank: !controls.length && showsNothing(), is_cut: wasWalkCut() || controls.length >= MOST_CONTROLS,
  };
}
