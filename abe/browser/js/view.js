// Describes what is on screen at this moment.
const MOST_TEXTS = 1500;
// Past the limits, what stands out from the page is still read: toasts and dialogs come last in a document.
const SPARE_TEXTS = 100;
const SPARE_ELEMENTS = 1000;
const LAST_CHILDREN = 24;
const LOADER_NAME = /spinner|spin\b|loading|loader|skeleton|shimmer|throbber|busy/i;
const ALERT_NAME = /error|alert|danger|warn|fail|invalid|toast|snack|notif|flash|offline/i;
const STATES = [':disabled', '[aria-disabled=true]', '[aria-invalid=true]', '[aria-busy=true]'];
const SEEN = { visibilityProperty: true };
const MOST_PLAIN_LOOK_ALIKES = 8;
const ALWAYS_READ_WHOLE = 400; // elements
const ANIMATION_STAGES = 4;
const vitals = { lcp_ms: null, cls: 0 };
for (const [type, note] of Object.entries({
  'largest-contentful-paint': entry => { vitals.lcp_ms = Math.round(entry.startTime); },
  'layout-shift': entry => { if (!entry.hadRecentInput) vitals.cls += entry.value; },
})) new PerformanceObserver(list => list.getEntries().forEach(note)).observe({ type, buffered: true });

function storedText() {
  try {
    return [localStorage, sessionStorage].flatMap(Object.values).map(value => String(value).slice(-2000)).join('\n').slice(0, 20000);
  } catch {
    return ''; // a document with no origin
  }
}

function digest(text) {
  let sum = 0;
  for (let index = 0; index < text.length; index++) sum = (Math.imul(sum, 31) + text.charCodeAt(index)) | 0;
  return sum;
}

// What is added to a long text stands at its end.
const bothEnds = text => (text.length > 600 ? `${tidy(text, 300)} … ${tidy(text.slice(-200), 200)}` : tidy(text, 600));

const SORTS = {
  unseen: 'script,style,noscript,template',
  field: FIELDS,
  control: `${CLICKABLE},${FIELDS}`,
  furniture: FURNITURE,
  alert: '[role=alert],[role=alertdialog],[aria-live=assertive]',
  literal: 'pre,code,samp,kbd',
  editable: '[contenteditable]',
  link: 'a[href]',
  busy: 'progress:not([value]),[role=progressbar]:not([aria-valuenow]),[aria-busy=true]',
  stated: STATES.join(),
  ticked: ':checked,[aria-pressed=true],[aria-checked=true]',
  picture: 'img,svg,canvas,video,iframe,embed,object',
  folded: 'details:not([open])',
  styled: '[style]',
  slider: '[role=slider],[role=spinbutton]',
};

// Each attribute that the selectors ask about, with "=" if its value matters too.
const TELLING = new Map([...Object.values(SORTS).join().matchAll(/\[([\w-]+)(=?)/g)].map(([, name, equals]) => [name, equals]).sort());
const sortsOfLookAlikes = new Map();

// Matching costs far more than remembering what the same tag with the same telling attributes has matched.
function sortsOf(element, tag) {
  let key = tag;
  for (const name of element.getAttributeNames()) {
    if (TELLING.has(name)) key += TELLING.get(name) ? ` ${name}=${attribute(element, name)}` : ` ${name}`;
  }
  const canHaveState = 'disabled' in element || tag.includes('-');
  if (canHaveState) key += ` ${element.matches(':disabled')} ${element.matches(':checked')}`;
  return remembered(sortsOfLookAlikes, key, () => Object.fromEntries(Object.entries(SORTS).map(([sort, css]) => [sort, element.matches(css)])));
}

function isLoader(element, style, classes) {
  const picture = element.localName === 'img' ? attribute(element, 'src') : style.backgroundImage;
  if (!picture.includes('data:') && LOADER_NAME.test(picture.split('/').at(-1))) return true;
  return LOADER_NAME.test(classes) && element.getElementsByTagName('*').length < 12;
}

let lastLook = null;
let looksTaken = 0;
const forgetLook = () => { lastLook = null; changes.disconnect(); };
const changes = new MutationObserver(forgetLook);
// These change the screen and leave the document as it is.
for (const type of ['pointermove', 'pointerdown', 'keydown', 'input', 'focusin', 'focusout', 'scroll', 'load', 'error', 'toggle', 'transitionend', 'animationend']) {
  for (const target of [window, document]) native.listen.call(target, type, forgetLook, { capture: true, passive: true });
}

// Says only the name of the `known` view if nothing can have changed since, which costs far less than looking.
function viewIfChanged(known) {
  const stage = each => (isEndless(each) ? 'endless' : Math.floor(each.effect.getComputedTiming().progress * ANIMATION_STAGES));
  const moving = document.getAnimations().filter(each => each.playState === 'running').slice(0, 200).map(stage);
  const fields = queryAll('input,textarea,select').slice(0, 200).map(each => `${each.value.slice(-200)}${each.checked}`);
  const state = `${location.href} ${painted} ${document.styleSheets.length} ${moving} ${fields} ${storedText()}`;
  if (state === lastLook?.state && known === lastLook.name && !childFrames().length) return { name: known };
  for (const root of roots()) changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  lastLook = { state, name: `${performance.timeOrigin} ${++looksTaken}` };
  return { ...view(), name: lastLook.name };
}

function hasYetToStart() {
  if (!document.querySelector('script[src]') || document.getElementsByTagName('*').length > ALWAYS_READ_WHOLE) return false;
  const seen = view();
  return !seen.texts.length && !seen.pictures && !seen.controls;
}

function view() {
  const seen = { texts: [], loaders: [], shapes: new Set(), values: [], controls: 0, fields: 0, ticked: 0, pictures: 0, asks_password: false, can_submit: false };
  const endless = roots().flatMap(root => root.getAnimations()).filter(each => each.playState === 'running' && isEndless(each));
  // A spinner that stands still looks the same, and spares sixty frames a second.
  for (const animation of endless) animation.playbackRate = 0;
  const animated = new Set(endless.map(animation => animation.effect.target));
  const looks = new Map(), scrolled = scrollY;
  let left = MOST_ELEMENTS;
  const say = (text, flags) => {
    if (text && seen.texts.length < MOST_TEXTS + (flags.standsOut ? SPARE_TEXTS : 0)) seen.texts.push([text, flags.furniture, flags.alert, flags.literal, flags.link, flags.place]);
  };
  const noteControl = (element, is, flags) => {
    seen.controls++;
    if (is.field) seen.fields++;
    if (element.form && submits(element) && !isDisabled(element) && !flags.furniture) seen.can_submit = true;
    if (element.matches('input[type=password]')) seen.asks_password = true;
    else if (element.matches('input[type=submit],input[type=button]')) say(tidy(element.value), flags);
    else if (is.field && !element.matches('select,[type=checkbox],[type=radio]') && seen.values.length < 200) seen.values.push(bothEnds(element.value ?? element.textContent));
  };
  const note = (element, is, tag, classes, look, style, flags) => {
    const states = is.stated ? STATES.filter(state => element.matches(state)) : [];
    // A table has thousands of cells that are styled alike. If the first few are plain, so are the rest.
    const isOneOfMany = look.plain >= MOST_PLAIN_LOOK_ALIKES && left < MOST_ELEMENTS - ALWAYS_READ_WHOLE;
    const isStyled = is.styled, mayDiffer = !isOneOfMany || isStyled || flags.alert || states.length > 0;
    const turns = is.busy || animated.has(element) || (tag === 'progress' && element.position < 1);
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
    if (seen.shapes.size < 2000) seen.shapes.add(`${flags.alert ? '!' : ''}${look.name}${states.join('')}`);
    if (is.control) noteControl(element, is, flags);
    const said = seen.texts.length;
    for (const side of mayDiffer && (flags.alert || classes) && left > MOST_ELEMENTS - 1500 ? ['::before', '::after'] : []) {
      const drawn = /^"(.{4,})"$/.exec(getComputedStyle(element, side).content);
      if (drawn) say(tidy(drawn[1], 200), flags);
    }
    look.plain += isLoading || states.includes(':waiting') || seen.texts.length > said ? -Infinity : 1;
  };
  const descend = (element, outer, position) => {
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
    if (!looks.has(key)) looks.set(key, { name: `${tag}.${tidy(classes, 120)}`, alerts: ALERT_NAME.test(classes), digest: digest(key), plain: 0 });
    const look = looks.get(key), id = attribute(element, 'id'), region = id ? digest(id) : outer.region;
    const flags = {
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
      const child = children[index], type = child.nodeType;
      if (type === 3 && shown && !is.folded) sentence += child.data;
      if (type !== 1) continue;
      if (sentence) say(tidy(sentence, 200), flags);
      sentence = '';
      descend(child, flags, index);
    }
    if (sentence) say(tidy(sentence, 200), flags);
  };
  // Progress bars and toasts are also put beside the body.
  for (const part of document.documentElement?.children ?? []) descend(part, { furniture: false, alert: false, literal: false, link: false, classes: '', region: 0, place: 0 }, 0);
  seen.shapes = [...seen.shapes];
  for (const child of childFrames()) {
    const inner = child.abe.view();
    for (const key of ['texts', 'loaders', 'shapes', 'values']) seen[key].push(...inner[key]);
    seen.controls += inner.controls;
    seen.ticked += inner.ticked;
    seen.can_submit ||= inner.can_submit;
    seen.asks_password ||= inner.asks_password;
  }
  return { ...seen, url: location.href, painted, stored: storedText() };
}
