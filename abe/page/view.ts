// Describes what is on screen at this moment.
import { isEndless } from './clock';
import { type AnyElement, attribute, childFrames, childrenOf, isDisabled, isElement, isText, MOST_ELEMENTS, queryAll, roots, submits, tidy } from './elements';
import { native } from './native';
import { quote, remembered, stableClasses } from './selectors';
import { type Sorts, sortsOf, STATES } from './sorts';
import { painted } from './watch';

interface Flags {
  classes: string; region: number; place: number;
  furniture: boolean; alert: boolean; literal: boolean; link: boolean; loading?: boolean; standsOut?: boolean;
}
interface Look { name: string; alerts: boolean; digest: number; plain: number }
interface Seen {
  texts: unknown[]; loaders: unknown[]; values: string[];
  controls: number; fields: number; ticked: number; pictures: number; asks_password: boolean; can_submit: boolean;
}
interface View extends Seen { shapes: string[]; url: string; painted: boolean; stored: string }

const MOST_TEXTS = 1500;
// Past the limits, what stands out from the page is still read: toasts and dialogs come last in a document.
const SPARE_TEXTS = 100;
const SPARE_ELEMENTS = 1000;
const LAST_CHILDREN = 24;
const LOADER_NAME = /spinner|spin\b|loading|loader|skeleton|shimmer|throbber|busy/i;
const ALERT_NAME = /error|alert|danger|warn|fail|invalid|toast|snack|notif|flash|offline/i;
const SEEN = { visibilityProperty: true };
const MOST_PLAIN_LOOK_ALIKES = 8;
const ALWAYS_READ_WHOLE = 400; // elements
const ANIMATION_STAGES = 4;

function storedText(): string {
  try {
    return [localStorage, sessionStorage].flatMap(Object.values).map(value => String(value).slice(-2000)).join('\n').slice(0, 20000);
  } catch {
    return ''; // a document with no origin
  }
}

function digest(text: string): number {
  let sum = 0;
  for (let index = 0; index < text.length; index++) sum = (Math.imul(sum, 31) + text.charCodeAt(index)) | 0;
  return sum;
}

// What is added to a long text stands at its end.
const bothEnds = (text: string) => (text.length > 600 ? `${tidy(text, 300)} … ${tidy(text.slice(-200), 200)}` : tidy(text, 600));

function isLoader(element: Element, style: CSSStyleDeclaration, classes: string): boolean {
  const picture = element.localName === 'img' ? attribute(element, 'src') : style.backgroundImage;
  if (!picture.includes('data:') && LOADER_NAME.test(picture.split('/').at(-1) ?? '')) return true;
  return LOADER_NAME.test(classes) && element.getElementsByTagName('*').length < 12;
}

let lastLook: { state: string; name: string } | null = null;
let looksTaken = 0;
const forgetLook = () => { lastLook = null; changes.disconnect(); };
const changes = new MutationObserver(forgetLook);
export function installView(): void {
  // These change the screen and leave the document as it is.
  for (const type of ['pointermove', 'pointerdown', 'keydown', 'input', 'focusin', 'focusout', 'scroll', 'load', 'error', 'toggle', 'transitionend', 'animationend']) {
    for (const target of [window, document]) native.listen.call(target, type, forgetLook, { capture: true, passive: true });
  }
}

// Says only the name of the `known` view if nothing can have changed since, which costs far less than looking.
export function viewIfChanged(known: string | null): Partial<View> & { name: string } {
  const stage = (each: Animation) => (isEndless(each) ? 'endless' : Math.floor((each.effect?.getComputedTiming().progress ?? 0) * ANIMATION_STAGES));
  const moving = document.getAnimations().filter(each => each.playState === 'running').slice(0, 200).map(stage);
  const fields = queryAll('input,textarea,select').slice(0, 200).map(each => `${each.value?.slice(-200)}${each.checked}`);
  const state = `${location.href} ${painted} ${document.styleSheets.length} ${moving.join()} ${fields.join()} ${storedText()}`;
  if (state === lastLook?.state && known === lastLook.name && !childFrames().length) return { name: known };
  for (const root of roots()) changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  lastLook = { state, name: `${performance.timeOrigin} ${++looksTaken}` };
  return { ...view(), name: lastLook.name };
}

export function hasYetToStart(): boolean {
  if (!document.querySelector('script[src]') || document.getElementsByTagName('*').length > ALWAYS_READ_WHOLE) return false;
  const seen = view();
  return !seen.texts.length && !seen.pictures && !seen.controls;
}

export function view(): View {
  const shapes = new Set<string>();
  const seen: Seen = { texts: [], loaders: [], values: [], controls: 0, fields: 0, ticked: 0, pictures: 0, asks_password: false, can_submit: false };
  const endless = roots().flatMap(root => root.getAnimations()).filter(each => each.playState === 'running' && isEndless(each));
  // A spinner that stands still looks the same, and spares sixty frames a second.
  for (const animation of endless) animation.playbackRate = 0;
  const animated = new Set(endless.map(animation => (animation.effect as KeyframeEffect).target));
  const looks = new Map<string, Look>(), scrolled = scrollY;
  let left = MOST_ELEMENTS;
  const say = (text: string, flags: Flags) => {
    if (text && seen.texts.length < MOST_TEXTS + (flags.standsOut ? SPARE_TEXTS : 0)) seen.texts.push([text, flags.furniture, flags.alert, flags.literal, flags.link, flags.place]);
  };
  const noteControl = (element: AnyElement, is: Sorts, flags: Flags) => {
    seen.controls++;
    if (is.field) seen.fields++;
    if (element.form && submits(element) && !isDisabled(element) && !flags.furniture) seen.can_submit = true;
    if (element.matches('input[type=password]')) seen.asks_password = true;
    else if (element.matches('input[type=submit],input[type=button]')) say(tidy(element.value), flags);
    else if (is.field && !element.matches('select,[type=checkbox],[type=radio]') && seen.values.length < 200) seen.values.push(bothEnds(element.value ?? element.textContent));
  };
  const note = (element: AnyElement, is: Sorts, tag: string, classes: string, look: Look, style: CSSStyleDeclaration, flags: Flags) => {
    const states = is.stated ? STATES.filter(state => element.matches(state)) : [];
    // A table has thousands of cells that are styled alike. If the first few are plain, so are the rest.
    const isOneOfMany = look.plain >= MOST_PLAIN_LOOK_ALIKES && left < MOST_ELEMENTS - ALWAYS_READ_WHOLE;
    const isStyled = is.styled, mayDiffer = !isOneOfMany || isStyled || flags.alert || states.length > 0;
    const turns = is.busy || animated.has(element) || (tag === 'progress' && Number(element.position) < 1);
    const isLoading = turns || ((mayDiffer || tag === 'img') && isLoader(element, style, classes));
    if (isLoading && !flags.loading && seen.loaders.length < 20) {
      flags.loading = true;
      const name = stableClasses(element).slice(0, 3).map(each => `.${each}`).join('');
      const marks = ['role', 'aria-busy'].filter(mark => attribute(element, mark)).map(mark => `[${mark}=${quote(attribute(element, mark))}]`);
      seen.loaders.push([tag + name + marks.join(''), tidy(element.textContent, 60), flags.place]);
    }
    if (mayDiffer && /wait|progress/.test(style.cursor)) states.push(':waiting');
    if (isStyled && element.style?.opacity) states.push(':faded');
    if (is.ticked) { states.push(':on'); seen.ticked++; }
    if (shapes.size < 2000) shapes.add(`${flags.alert ? '!' : ''}${look.name}${states.join('')}`);
    if (is.control) noteControl(element, is, flags);
    const said = seen.texts.length;
    for (const side of mayDiffer && (flags.alert || classes) && left > MOST_ELEMENTS - 1500 ? ['::before', '::after'] : []) {
      const drawn = /^"(.{4,})"$/.exec(getComputedStyle(element, side).content);
      if (drawn) say(tidy(drawn[1], 200), flags);
    }
    look.plain += isLoading || states.includes(':waiting') || seen.texts.length > said ? -Infinity : 1;
  };
  const descend = (element: AnyElement, outer: Flags, position: number) => {
    if (left-- <= -SPARE_ELEMENTS) return;
    const style = getComputedStyle(element), display = style.display;
    if (display === 'none') return;
    const tag = element.localName, is = sortsOf(element, tag);
    if (is.unseen) return;
    // What fades in counts at once; what has faded out does not.
    if (style.opacity === '0' && !element.getAnimations().length && !is.field) return;
    const { width, height, right, bottom } = element.getBoundingClientRect();
    const tiny = width <= 1 || height <= 1;
    if (tiny && style.overflow !== 'visible' && display !== 'contents' && element !== document.body) return;
    const shown = display === 'contents' || (right > 0 && bottom + scrolled > 0 && element.checkVisibility(SEEN));
    const classes = attribute(element, 'class'), key = `${outer.classes}>${tag}.${classes}`;
    const look = remembered(looks, key, () => ({ name: `${tag}.${tidy(classes, 120)}`, alerts: ALERT_NAME.test(classes), digest: digest(key), plain: 0 }));
    const id = attribute(element, 'id'), region = id ? digest(id) : outer.region;
    const flags: Flags = {
      classes,
      region,
      place: display.startsWith('inline') && !id ? outer.place : region + look.digest + (id || classes ? 0 : position),
      furniture: outer.furniture || is.furniture,
      alert: outer.alert || is.alert || (look.alerts && element.getElementsByTagName('*').length < 30),
      literal: outer.literal || is.literal || (is.editable && element.isContentEditable === true),
      link: outer.link || is.link,
      loading: outer.loading,
    };
    const isLate = left < 0 || seen.texts.length >= MOST_TEXTS;
    flags.standsOut = flags.alert || outer.standsOut || (isLate && (style.position === 'fixed' || element.matches('dialog,[role=status]')));
    if (left < 0 && !flags.standsOut && !tiny && style.position !== 'absolute') return;
    if (shown && (!tiny || animated.has(element))) {
      note(element, is, tag, classes, look, style, flags);
      if (is.picture && width * height > 10000) seen.pictures++;
    }
    if (tag === 'select' || tag === 'textarea') return;
    let sentence = '';
    const children = childrenOf(element);
    for (let index = 0; index < children.length; index++) {
      if (left <= 0) index = Math.max(index, children.length - LAST_CHILDREN);
      const child = children[index];
      if (isText(child) && shown && !is.folded) sentence += child.data;
      if (!isElement(child)) continue;
      if (sentence) say(tidy(sentence, 200), flags);
      sentence = '';
      descend(child, flags, index);
    }
    if (sentence) say(tidy(sentence, 200), flags);
  };
  // Progress bars and toasts are also put beside the body.
  for (const part of document.documentElement?.children ?? []) descend(part, { furniture: false, alert: false, literal: false, link: false, classes: '', region: 0, place: 0 }, 0);
  const allShapes = [...shapes];
  for (const child of childFrames()) {
    const inner = child.abe.view();
    seen.texts.push(...inner.texts);
    seen.loaders.push(...inner.loaders);
    allShapes.push(...inner.shapes);
    seen.values.push(...inner.values);
    seen.controls += inner.controls;
    seen.ticked += inner.ticked;
    seen.can_submit ||= inner.can_submit;
    seen.asks_password ||= inner.asks_password;
  }
  return { ...seen, shapes: allShapes, url: location.href, painted, stored: storedText() };
}
