// Gets a step's control ready for the mouse and keyboard, which ABE then drives from outside.
import { anyPlaceFor, isBehind } from './controls';
import { type Control, describeDrag, describeTarget, type Policy } from './describing';
import { beginDrag, isThereAlready, pointToGrab } from './dragging';
import { type AnyElement, attribute, childFrames, closest, isDisabled, isVisible, labelOf, type Point, pointOn, roots, tidy } from './elements';
import { native } from './native';
import { find, selectorByRole } from './selectors';
import { blocker } from './sight';
import { beginStep, expectObservers } from './watch';

interface Step {
  action_type: string;
  selector: string;
  frame?: string | null;
  label?: string;
  value?: string | null;
  file?: { content: string; type: string };
  policy?: Policy | null;
  approved?: string | null;
  appends?: boolean;
  checks_aim?: boolean;
  overlaps?: boolean;
  shows?: boolean;
  names?: boolean;
  to?: string | null;
  is_place?: boolean; // where the drag that follows is to end
}

interface Prepared {
  outcome: 'done' | 'missing' | 'disabled' | 'foreign' | 'ask';
  box?: number[];
  control?: Control;
  words?: string;
  type?: boolean;
  overwrites?: boolean;
  besideValues?: boolean;
  password?: boolean;
  needless?: boolean;
  point?: Point;
  way?: Point;
  rest?: Point | null;
  link?: boolean;
  name?: string;
  byRole?: string;
}

const TYPED_BY_KEYS = /^(text|search|email|url|tel|password|number|textarea)$/;

// A page can move between the aim and the click. Such a click is swallowed, and ABE aims again.
let aim: { element: Element; swallowing?: boolean } | null = null;

export function installActing(): void {
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick']) {
    native.listen.call(window, type, event => {
      if (!aim || !event.isTrusted) return;
      const { element } = aim;
      const lands = event.composedPath().some(node => node === element || ('control' in node && node.control === element));
      if (type === 'pointerdown' && lands && !aim.swallowing) { aim = null; return; }
      aim.swallowing = true;
      event.preventDefault();
      event.stopImmediatePropagation();
    }, true);
  }
}

export const isOffAim = () => aim !== null;

export function missedAim(): boolean {
  const missed = aim !== null;
  aim = null;
  return missed;
}

function announce(element: Element): void {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

function reach(element: Element): Point | null {
  const point = pointOn(element);
  if (point) return point;
  element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
  return pointOn(element);
}

function prepareFill(element: AnyElement, value: string, appends?: boolean): Prepared {
  if (element.readOnly) return { outcome: 'disabled' };
  element.focus?.();
  if (appends) return { outcome: 'done', type: true, overwrites: true };
  if (element.isContentEditable) {
    getSelection()?.selectAllChildren(element);
  } else if (!element.matches('input:not([type=file]),textarea')) {
    return { outcome: 'missing' };
  } else if (TYPED_BY_KEYS.test(element.type ?? '')) {
    element.select?.();
  } else {
    // Through the prototype, because React watches the element's own setter and would see no change.
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value')?.set?.call(element, value);
    announce(element);
    return { outcome: 'done' };
  }
  const overwrites = Boolean(element.isContentEditable ? element.textContent?.trim() : element.value);
  return { outcome: 'done', type: true, overwrites, besideValues: isBesideValues(element), password: element.type === 'password' };
}

// A form that already holds text is that of a stored record.
function isBesideValues(field: AnyElement): boolean {
  const form = field.form ?? closest(field, 'dialog,[role=dialog],main') ?? field.ownerDocument.body;
  return [...form.querySelectorAll<HTMLInputElement>('input,textarea')].some(
    each => each !== field && each.value && /^(text|email|url|tel|textarea)$/.test(each.type) && isVisible(each));
}

function prepareSelect(element: AnyElement, value: Step['value']): Prepared {
  const options = [...(element.options ?? [])];
  const option = options.find(each => each.value === value) ?? options.find(each => tidy(each.label) === value);
  if (!option) return { outcome: 'missing' };
  element.selectedIndex = option.index;
  announce(element);
  return { outcome: 'done' };
}

function boxOf(element: Element): number[] {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [left, top, width, height].map(Math.round);
}

// A second click goes where the first did, even if the button now says "Saving…".
let lastClicked: { selector: string; element: AnyElement } | null = null;
const clickedBefore = (step: Step) =>
  (step.overlaps && lastClicked?.selector === step.selector && isVisible(lastClicked.element) ? lastClicked.element : null);

let namedPlace: Element | null = null;

function prepareDrag(grip: Element, step: Step): Prepared {
  const place = step.to ? namedPlace : anyPlaceFor(grip);
  if (!place?.isConnected) return { outcome: 'missing' };
  const question = step.policy && questionAbout(describeDrag(grip, place, step.policy), step);
  if (question) return question;
  if (isThereAlready(grip, place)) return { outcome: 'done', needless: true };
  if (isDisabled(grip)) return { outcome: 'disabled' };
  const point = reach(grip) && pointToGrab(grip);
  if (!point) return { outcome: 'missing' };
  aim = step.checks_aim ? { element: grip } : null;
  return { outcome: 'done', point: { ...point }, way: beginDrag(grip, point, place) };
}

// The safety rules see the very element first. It is asked about again if it has changed since.
function questionAbout(control: Control, step: Step): Prepared | null {
  const words = native.stringify([control.name, control.href, control.question]);
  return words === step.approved ? null : { outcome: 'ask', control, words };
}

export function prepareOn(element: AnyElement, step: Step): Prepared {
  const names = step.names ? { name: tidy(labelOf(element), 60), byRole: selectorByRole(element) } : {};
  return { ...prepareAction(element, step), ...names };
}

function prepareAction(element: AnyElement, step: Step): Prepared {
  const action = step.action_type;
  if (action === 'click') lastClicked = { selector: step.selector, element };
  if (action === 'wait') {
    if (step.shows) reach(element);
    if (step.is_place) namedPlace = element;
    return { outcome: 'done', box: boxOf(element) };
  }
  if (action === 'drag') return prepareDrag(element, step);
  const question = step.policy && action !== 'scroll' && questionAbout(describeTarget(element, step.policy), step);
  if (question) return question;
  if (action === 'scroll') {
    element.scrollTo({ top: element.scrollHeight, behavior: 'instant' });
    if (element.matches('html,body')) scrollTo({ top: document.documentElement.scrollHeight, behavior: 'instant' });
    expectObservers();
    return { outcome: 'done' };
  }
  if (isDisabled(element) && action !== 'hover') return { outcome: 'disabled' };
  if (action === 'upload' && step.file) {
    const transfer = new DataTransfer();
    const bytes = Uint8Array.from(atob(step.file.content), letter => letter.charCodeAt(0));
    transfer.items.add(new File([bytes], step.value ?? '', { type: step.file.type }));
    element.files = transfer.files;
    announce(element);
    return { outcome: 'done' };
  }
  if (action === 'fill' || action === 'select' || action === 'press') {
    // Editors hide their real field, so only a dialog in front counts as being in the way.
    if (!reach(element) && isBehind(blocker(), element)) return { outcome: 'missing' };
    if (action === 'fill') return prepareFill(element, step.value ?? '', step.appends);
    if (action === 'select') return prepareSelect(element, step.value);
    element.focus?.();
    return { outcome: 'done' };
  }
  const checked = element.checked ?? element.control?.checked ?? attribute(element, 'aria-checked') === 'true';
  if ((action === 'check' && checked) || (action === 'uncheck' && !checked)) return { outcome: 'done', needless: true };
  // Such a tab has no opener, so it is the same page here, where its first request can be seen.
  const opener = element.form ?? closest(element, 'a');
  if (opener && attribute(opener, 'target') === '_blank') opener.removeAttribute('target');
  const point = reach(element) ?? (element.labels?.[0] && reach(element.labels[0]));
  aim = point && step.checks_aim ? { element } : null;
  const link = closest(element, 'a[href],area[href]');
  // Left where it is, the pointer would hover over whatever the next page puts there, and set off its prefetch.
  const leaves = action === 'click' && window === top && link?.origin === location.origin && link.pathname !== location.pathname;
  const rest = leaves ? { x: innerWidth - 1, y: innerHeight - 1 } : null;
  if (point) return { outcome: 'done', point, rest, link: Boolean(link) };
  return { outcome: getComputedStyle(element).pointerEvents === 'none' ? 'disabled' : 'missing' };
}

export function prepare(step: Step, frames = step.frame ? step.frame.split(' >>> ') : []): Prepared {
  if (window === top && !step.overlaps && step.action_type !== 'wait') beginStep();
  let element;
  try {
    element = clickedBefore(step) ?? find(frames[0] ?? step.selector, step.action_type === 'upload', frames.length ? undefined : step.label);
  } catch (error) {
    if ((error as Partial<Error> | null)?.name !== 'SyntaxError') throw error;
    return { outcome: 'foreign' };
  }
  // In Playwright, a selector of several parts may lead into a shadow root.
  const mayPierce = () => /^[^"]*\w[ >]+[\w.#[]/.test(step.selector.replace(/ >> .*/, '')) && roots().length > 1;
  // Playwright may know a name that ABE is not sure of.
  if (!element) return { outcome: mayPierce() || step.selector.startsWith('role=') ? 'foreign' : 'missing' };
  if (!frames.length) return prepareOn(element, step);
  reach(element);
  const inner = childFrames().find(child => child.element === element);
  if (!inner) return { outcome: 'foreign' };
  const result = inner.abe.prepare(step, frames.slice(1));
  if (result.point) {
    const box = element.getBoundingClientRect(), style = getComputedStyle(element);
    result.point.x += box.left + element.clientLeft + parseFloat(style.paddingLeft);
    result.point.y += box.top + element.clientTop + parseFloat(style.paddingTop);
  }
  return result;
}
