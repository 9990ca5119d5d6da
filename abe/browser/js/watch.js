// Follows what a step starts (timers, requests), so that ABE waits for that and for nothing else.
const native = {
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  frame: window.requestAnimationFrame.bind(window),
  listen: EventTarget.prototype.addEventListener,
  stringify: JSON.stringify,
  now: performance.now.bind(performance),
  post: MessagePort.prototype.postMessage,
  source: Function.prototype.toString,
  replaceState: history.replaceState.bind(history),
  Promise,
};
const SHORT_TIMER_MS = 320;
const LONGEST_TIMER_MS = 3000;
const MOST_HAND_OVER_FRAMES = 6;
const CONSOLE_LINES_PER_STEP = 200;

let stepCause = { chain: [] };
let runningCause = null;
let consoleLines = 0;
let painted = false;
let parsed = false;
let handOvers = 0;
const timers = new Map();
const allTimers = new Map();
const usefulTimers = new Set();
const firedTimers = [];
const listeners = new WeakMap();

const currentCause = () => runningCause ?? stepCause;
const isBackground = cause => Boolean(cause.background) || (cause.step ?? cause) !== stepCause;

// A cause lasts through the promise callbacks of its task, and ends with the next task.
const taskEnd = new MessageChannel();
taskEnd.port1.onmessage = () => { runningCause = null; };
function enter(cause) {
  if (!runningCause) native.post.call(taskEnd.port2, 0);
  runningCause = cause;
}

// ABE tells background work by this name in the stack of a request or an error.
function __abeBackground(action, self, values) { return Reflect.apply(action, self, values); }
const callFor = (cause, action, self, values) =>
  isBackground(cause) ? __abeBackground(action, self, values) : Reflect.apply(action, self, values);

function wrap(owner, name, apply) {
  if (typeof owner?.[name] === 'function') owner[name] = new Proxy(owner[name], { apply });
}

function wrapTimer(name, repeats) {
  wrap(window, name, (start, _, [callback, delay, ...rest]) => {
    if (typeof callback !== 'function') return start(callback, delay, ...rest);
    const parent = currentCause();
    const wait = Number(delay) || 0;
    const key = `${wait}:${native.source.call(callback).slice(0, 60)}`;
    const loops = repeats || parent.chain.length > 10 || (wait >= 50 && parent.chain.includes(key));
    const background = parent.background || loops || wait > LONGEST_TIMER_MS;
    const cause = { step: parent.step ?? parent, background, chain: background ? [] : [...parent.chain, key] };
    const id = start(function (...values) {
      if (timers.delete(id) && wait > SHORT_TIMER_MS && firedTimers.length < 5) firedTimers.push([key, countControls()]);
      if (!repeats) allTimers.delete(id);
      enter(cause);
      return callFor(cause, callback, this, values);
    }, delay, ...rest);
    allTimers.set(id, { step: cause.step, due: repeats ? 0 : native.now() + wait });
    if (!isBackground(cause)) timers.set(id, { key, wait, due: native.now() + wait });
    return id;
  });
}
wrapTimer('setTimeout', false);
wrapTimer('setInterval', true);
for (const name of ['clearTimeout', 'clearInterval']) {
  wrap(window, name, (clear, _, [id]) => { timers.delete(id); allTimers.delete(id); return clear(id); });
}

// Schedulers such as React's pass work on to a later task without a timer.
for (const [owner, name] of [[MessagePort.prototype, 'postMessage'], [window.scheduler, 'postTask'], [window, 'requestIdleCallback']]) {
  wrap(owner, name, (...call) => { handOvers++; return Reflect.apply(...call); });
}

// An observer hears of a scroll or a new target only after the next frame.
const expectObservers = () => native.frame(() => { handOvers++; });
wrap(IntersectionObserver.prototype, 'observe', (...call) => { expectObservers(); return Reflect.apply(...call); });

const resumeWith = (cause, promise) => promise.then(
  value => { enter(cause); return value; },
  error => { enter(cause); throw error; });

function startRequest(action, self, values) {
  const cause = currentCause();
  if (!isBackground(cause)) for (const key of cause.chain) usefulTimers.add(key);
  return callFor(cause, action, self, values);
}
wrap(window, 'fetch', (...call) => resumeWith(currentCause(), startRequest(...call)));
for (const name of ['json', 'text']) {
  wrap(Response.prototype, name, (read, self) => resumeWith(currentCause(), read.call(self)));
}
const requestCauses = new WeakMap();
wrap(XMLHttpRequest.prototype, 'open', (open, self, values) => {
  if (!requestCauses.has(self)) {
    native.listen.call(self, 'readystatechange', () => self.readyState > 1 && enter(requestCauses.get(self)), true);
  }
  requestCauses.set(self, currentCause());
  return Reflect.apply(open, self, values);
});
wrap(XMLHttpRequest.prototype, 'send', startRequest);

const WATCHED_EVENTS = /^(click|dblclick|mousedown|mouseup|pointerdown|pointerup|mouseenter|mouseover|pointerover|keydown|keyup)$/;
wrap(EventTarget.prototype, 'addEventListener', (listen, self, values) => {
  const target = self ?? window;
  if (typeof values[0] === 'string' && WATCHED_EVENTS.test(values[0]) && typeof target === 'object') {
    if (!listeners.has(target)) listeners.set(target, new Set());
    listeners.get(target).add(values[0]);
  }
  return Reflect.apply(listen, self, values);
});
for (const type of ['pointerdown', 'pointerup', 'click', 'keydown', 'keyup', 'input', 'change']) {
  native.listen.call(window, type, event => { if (event.isTrusted) runningCause = null; }, true);
}

// Every line would cross to ABE, and a flood of them starves the run.
for (const name of ['log', 'info', 'debug', 'warn', 'trace', 'table', 'dir', 'error']) {
  let lines = 0;
  wrap(console, name, (write, self, values) => {
    const written = name === 'error' ? ++consoleLines : ++lines;
    if (written > CONSOLE_LINES_PER_STEP) return undefined;
    const short = values.map(value => (typeof value === 'string' ? value.slice(0, 2000) : value));
    return callFor(currentCause(), write, self, short);
  });
}
window.print = () => {};
native.frame(() => { painted = true; });
native.listen.call(document, 'DOMContentLoaded', () => { parsed = true; });

const pause = milliseconds => new native.Promise(resolve => native.setTimeout(resolve, milliseconds));
// Frames stop in a hidden tab and while a style sheet blocks rendering.
const nextFrame = () => new native.Promise(resolve => { native.frame(resolve); native.setTimeout(resolve, 100); });

const serviceWorkerReady = () => native.Promise.race([navigator.serviceWorker?.ready.then(nextFrame), pause(5000)]);

const forgetAddress = () => native.replaceState(null, '', `${location.pathname}?leaving=${native.now()}`);

function beginStep() {
  stepCause = { chain: [] };
  runningCause = null;
  consoleLines = 0;
  timers.clear();
  firedTimers.length = 0;
  for (const child of childFrames()) child.abe.beginStep();
}

// Milliseconds until the step's next timer or animation ends, or null. `idle` names timers not worth the wait.
function nextWork(idle, waited) {
  const waits = [];
  for (const timer of timers.values()) {
    if (timer.wait > SHORT_TIMER_MS && (idle === null || idle.includes(timer.key))) continue;
    if (timer.wait > SHORT_TIMER_MS) waited.add(timer.key);
    waits.push(timer.due - native.now());
  }
  for (const animation of document.getAnimations()) {
    const left = animation.effect.getComputedTiming().endTime - animation.currentTime;
    const cosmetic = /color|shadow|border|outline|background|fill|stroke/.test(animation.transitionProperty ?? '');
    if (animation.playState === 'running' && left < 600 && !cosmetic) waits.push(left);
  }
  for (const child of childFrames()) waits.push(child.abe.nextWork(idle, waited) ?? Infinity);
  const soonest = Math.min(...waits);
  return soonest === Infinity ? null : soonest;
}

// Whether the page can still change by itself within `milliseconds`. If not, waiting longer would show nothing.
function mayChange(milliseconds, onlyByStep) {
  const due = timer => timer.due < native.now() + milliseconds && (!onlyByStep || timer.step === stepCause);
  const ends = animation => animation.playState === 'running' && animation.effect.getComputedTiming().endTime < Infinity;
  return [...allTimers.values()].some(due) || document.getAnimations().some(ends) || (!onlyByStep && sockets.size > 0) ||
    childFrames().some(child => child.abe.mayChange(milliseconds, onlyByStep));
}

// One frame, and a few more while work is still being passed on.
async function drain() {
  for (let round = 0, earlier = -1; round < MOST_HAND_OVER_FRAMES && earlier !== handOvers; round++) {
    earlier = handOvers;
    await nextFrame();
    await pause(0);
  }
}

async function settle(idle, limit) {
  const deadline = native.now() + limit;
  const waited = new Set();
  // Deferred scripts run after the document has become interactive.
  const isLoading = () => !parsed && document.readyState !== 'complete';
  await drain();
  for (;;) {
    const wait = nextWork(idle, waited);
    const loading = isLoading();
    if ((wait === null && !loading) || native.now() >= deadline) {
      // A timer that brings new controls is as well worth the wait as one that sends a request.
      for (const [key, controls] of firedTimers.splice(0)) if (countControls() > controls) usefulTimers.add(key);
      return { quiet: wait === null && !loading, waited: [...waited], useful: [...usefulTimers] };
    }
    await pause(Math.max(0, Math.min(wait ?? 10, 50, deadline - native.now())));
    if (nextWork(idle, waited) === null) await drain();
  }
}
