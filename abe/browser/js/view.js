// Describes what is on screen at this moment.
const MOST_TEXTS = 1500;
const LOADER_NAME = /spinner|spin\b|loading|loader|skeleton|shimmer|throbber|busy/i;
const ALERT_NAME = /error|alert|danger|warn|fail|invalid|toast|snack|notif|flash|offline/i;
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

// What is added to a long text stands at its end.
const bothEnds = text => (text.length > 600 ? `${tidy(text, 300)} … ${tidy(text.slice(-200), 200)}` : tidy(text, 600));

function isLoader(element, style, animated) {
  if (element.matches('progress:not([value]),[role=progressbar]:not([aria-valuenow]),[aria-busy=true]')) return true;
  if (element.matches('progress') && element.position < 1) return true;
  if (animated.has(element)) return true;
  const picture = element.localName === 'img' ? attribute(element, 'src') : style.backgroundImage;
  if (!picture.includes('data:') && LOADER_NAME.test(picture.split('/').at(-1))) return true;
  return LOADER_NAME.test(attribute(element, 'class')) && element.getElementsByTagName('*').length < 12;
}

let lastLook = null;
const changes = new MutationObserver(() => { lastLook = null; });

// Null if nothing can have changed since the last look, which costs far less than looking.
function viewIfChanged() {
  const moving = document.getAnimations().filter(each => each.playState === 'running' && !isEndless(each));
  const fields = queryAll('input,textarea,select').slice(0, 200).map(each => `${each.value.length}${each.checked}`);
  const state = `${location.href} ${painted} ${document.styleSheets.length} ${moving.length} ${fields}`;
  if (state === lastLook && !moving.length && !childFrames().length) return null;
  for (const root of roots()) changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  lastLook = state;
  return view();
}

function view() {
  const seen = { texts: [], loaders: [], shapes: new Set(), values: [], controls: 0, fields: 0, ticked: 0, pictures: 0, asks_password: false, can_submit: false };
  const endless = roots().flatMap(root => root.getAnimations()).filter(each => each.playState === 'running' && isEndless(each));
  // A spinner that stands still looks the same, and spares sixty frames a second.
  for (const animation of endless) animation.playbackRate = 0;
  const animated = new Set(endless.map(animation => animation.effect.target));
  let left = MOST_ELEMENTS;
  const say = (text, flags) => {
    if (text && seen.texts.length < MOST_TEXTS) seen.texts.push([text, flags.furniture, flags.alert, flags.literal, flags.link]);
  };
  const descend = (element, outer) => {
    const style = getComputedStyle(element);
    if (left-- <= 0 || style.display === 'none' || element.matches('script,style,noscript,template')) return;
    const classes = attribute(element, 'class');
    // What fades in counts at once; what has faded out does not.
    if (style.opacity === '0' && !element.getAnimations().length && !element.matches(FIELDS)) return;
    const box = element.getBoundingClientRect();
    const tiny = box.width <= 1 || box.height <= 1;
    if (tiny && style.overflow !== 'visible' && style.display !== 'contents' && element !== document.body) return;
    const onPage = box.right > 0 && box.bottom + scrollY > 0 && style.visibility === 'visible';
    const shown = style.display === 'contents' || (onPage && element.checkVisibility());
    const flags = {
      furniture: outer.furniture || element.matches(FURNITURE),
      alert: outer.alert || element.matches('[role=alert],[role=alertdialog],[aria-live=assertive]') ||
        (ALERT_NAME.test(classes) && element.getElementsByTagName('*').length < 30),
      literal: outer.literal || element.matches('pre,code,samp,kbd') || element.isContentEditable === true,
      link: outer.link || element.matches('a[href]'),
      loading: outer.loading,
    };
    if (shown && (!tiny || animated.has(element))) {
      if (!flags.loading && seen.loaders.length < 20 && isLoader(element, style, animated)) {
        flags.loading = true;
        const name = stableClasses(element).slice(0, 3).map(each => `.${each}`).join('');
        const marks = ['role', 'aria-busy'].filter(mark => attribute(element, mark)).map(mark => `[${mark}=${quote(attribute(element, mark))}]`);
        seen.loaders.push([element.localName + name + marks.join(''), tidy(element.textContent, 60)]);
      }
      const states = [':disabled', '[aria-disabled=true]', '[aria-invalid=true]', '[aria-busy=true]'].filter(state => element.matches(state));
      if (/wait|progress/.test(style.cursor)) states.push(':waiting');
      if (element.style?.opacity) states.push(':faded');
      if (element.matches(':checked,[aria-pressed=true],[aria-checked=true]')) states.push(':on');
      if (states.includes(':on')) seen.ticked++;
      if (seen.shapes.size < 2000) seen.shapes.add(`${flags.alert ? '!' : ''}${element.localName}.${tidy(classes, 120)}${states.join('')}`);
      if (element.matches(`${CLICKABLE},${FIELDS}`)) seen.controls++;
      if (element.matches(FIELDS)) seen.fields++;
      if (element.form && submits(element) && !isDisabled(element) && !flags.furniture) seen.can_submit = true;
      if (element.matches('img,svg,canvas,video,iframe,embed,object') && box.width * box.height > 10000) seen.pictures++;
      if (element.matches('input[type=password]')) seen.asks_password = true;
      else if (element.matches('input[type=submit],input[type=button]')) say(tidy(element.value), flags);
      else if (element.matches(FIELDS) && !element.matches('select,[type=checkbox],[type=radio]') && seen.values.length < 200) seen.values.push(bothEnds(element.value ?? element.textContent));
      for (const side of flags.alert || classes ? ['::before', '::after'] : []) {
        const drawn = left > MOST_ELEMENTS - 1500 && /^"(.{4,})"$/.exec(getComputedStyle(element, side).content);
        if (drawn) say(tidy(drawn[1], 200), flags);
      }
    }
    if (element.matches('select,textarea')) return;
    let sentence = '';
    const flush = () => { if (shown) say(tidy(sentence, 200), flags); sentence = ''; };
    for (const child of childrenOf(element)) {
      if (child.nodeType === 3 && !element.matches('details:not([open])')) sentence += child.data;
      if (child.nodeType === 1) { flush(); descend(child, flags); }
    }
    flush();
  };
  // Progress bars and toasts are also put beside the body.
  for (const part of document.documentElement?.children ?? []) descend(part, { furniture: false, alert: false, literal: false, link: false });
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
