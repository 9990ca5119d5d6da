// Follows what a step starts (timers, requests), so that ABE waits for that and for nothing else.
import { armed, type Cause, isEndless, moveClock, pageNow, silenceClock, startTimer, stopTimer } from './clock';
import { childFrames, countControls } from './elements';
import { native, wrap } from './native';
import { sockets } from './sockets';
import { cutIfAsked } from './streams';
import { drain, expect, expectNothing, handOver, hasCome, installWork, isAtWork, nextFrame, pause } from './work';

const SHORT_TIMER_MS = 320;
const SHORTEST_SKIP_MS = 40;
const LONGEST_TIMER_MS = 3000;
const LONGEST_DEFERRAL_MS = 15_000;
const LONGEST_AUTOSAVE_MS = 60_000;
const LONGEST_ANIMATION_MS = 600;
const FRAMES_BEFORE_A_TRANSITION = 3;
const LONGEST_WORKER_MS = 600;
const LONGEST_BODY_MS = 2000;
const CONSOLE_LINES_PER_STEP = 200;

interface Series { cause: Cause; started: number; count: number }
interface Settled { quiet: boolean; skip: number; waited: string[]; useful: string[] }

let stepCause: Cause = { chain: [] };
let stepStarted = 0;
let runningCause: Cause | null = null;
let runningFrames: Series | null = null;
let consoleLines = 0;
export let painted = false;
let parsed = false;
let requestsStarted = 0;
const usefulTimers = new Set<string>();
const firedTimers: [key: string, controls: number][] = [];
export const listeners = new WeakMap<EventTarget, Set<string>>();

const currentCause = () => runningCause ?? stepCause;
const isBackground = (cause: Cause) => Boolean(cause.background) || (cause.step ?? cause) !== stepCause;
const isLate = (cause: Cause) => Boolean(cause.late) && cause.step === stepCause;
export const causeNow = () => (isLate(currentCause()) ? 'later' : isBackground(currentCause()) ? 'background' : '');

// A cause lasts through the promise callbacks of its task, and ends with the next task.
const taskEnd = new MessageChannel();
function enter(cause: Cause): void {
  if (!runningCause) native.post.call(taskEnd.port2, 0);
  runningCause = cause;
}

type Marker = <Values extends unknown[], Result>(action: (...values: Values) => Result, self: unknown, values: Values) => Result;

// ABE tells these apart by their names in the stack of a request or an error.
const marks: Record<'__abeBackground' | '__abeLater' | '__abeKeptAlive', Marker> = {
  __abeBackground: (action, self, values) => Reflect.apply(action, self, values),
  __abeLater: (action, self, values) => marks.__abeBackground(action, self, values),
  __abeKeptAlive: (action, self, values) => Reflect.apply(action, self, values),
};

const callFor = <Values extends unknown[], Result>(cause: Cause, action: (...values: Values) => Result, self: unknown, values: Values) =>
  (isLate(cause) ? marks.__abeLater : isBackground(cause) ? marks.__abeBackground : Reflect.apply as Marker)(action, self, values);

// An error here would stop the page's callback and pass for the app's. `settle` counts again, and meets it as ABE's.
function controlsBeforeTimer(): number {
  try {
    return countControls();
  } catch {
    return 0;
  }
}

function wrapTimer(name: 'setTimeout' | 'setInterval', repeats: boolean): void {
  wrap(window, name, (start, _, [callback, delay, ...rest]: [TimerHandler, number?, ...unknown[]]) => {
    if (typeof callback !== 'function') return start(callback, delay, ...rest);
    const parent = currentCause();
    const wait = Math.max(Number(delay) | 0, 0);
    const key = `${wait}:${native.source.call(callback).slice(0, 60)}`;
    const loops = repeats || parent.chain.length > 10 || (wait >= 50 && parent.chain.includes(key));
    const background = parent.background || loops || wait > LONGEST_TIMER_MS;
    const late = background && !loops && (parent.late || !parent.background);
    const cause = { step: parent.step ?? parent, background, late, chain: background && !late ? [] : [...parent.chain, key] };
    return startTimer(() => {
      if (!isBackground(cause) && wait > SHORT_TIMER_MS && firedTimers.length < 5) firedTimers.push([key, controlsBeforeTimer()]);
      enter(cause);
      callFor(cause, callback as (...values: unknown[]) => unknown, window, rest);
    }, wait, repeats, { key, cause });
  });
}

function watchTimers(): void {
  wrapTimer('setTimeout', false);
  wrapTimer('setInterval', true);
  for (const name of ['clearTimeout', 'clearInterval'] as const) wrap(window, name, (_, __, [id]) => stopTimer(id));
}

// A worker goes by the real clock, and only its reply shows that it is done. Some never give one.
function hearWorker(this: Worker): void { hasCome(this); handOver(); }
function watchWorkers(): void {
  wrap(Worker.prototype, 'postMessage', (post, worker, values) => {
    if (!isBackground(currentCause())) expect(worker, LONGEST_WORKER_MS);
    native.listen.call(worker, 'message', hearWorker);
    handOver();
    return Reflect.apply(post, worker, values);
  });
}

// A transition starts two frames after its step, and a script's own animation goes from frame to frame.
const framesAsked = new Map<number, Series>();
function watchFrames(): void {
  wrap(window, 'requestAnimationFrame', (ask, _, [callback]) => {
    const earlier = runningFrames ?? { cause: currentCause(), started: pageNow(), count: 0 };
    const series = { ...earlier, count: earlier.count + 1 };
    const id = ask(time => {
      framesAsked.delete(id);
      if (!runningFrames) native.post.call(taskEnd.port2, 0);
      runningFrames = series;
      callback(time);
    });
    if (series.count > 1 && !isBackground(series.cause)) framesAsked.set(id, series);
    return id;
  });
  wrap(window, 'cancelAnimationFrame', (cancel, _, [id]) => { framesAsked.delete(id); cancel(id); });
}

// An observer hears of a scroll or a new target only after the next frame.
export const expectObservers = () => native.frame(handOver);
function watchObservers(): void {
  wrap(IntersectionObserver.prototype, 'observe', (...call) => { expectObservers(); return Reflect.apply(...call); });
}

const resumeWith = <Value>(cause: Cause, promise: Promise<Value>) => promise.then(
  value => { enter(cause); return value; },
  (error: unknown) => { enter(cause); throw error; });

function startRequest<Values extends unknown[], Result>(action: (...values: Values) => Result, self: unknown, values: Values): Result {
  const cause = currentCause();
  if (!isBackground(cause)) for (const key of cause.chain) usefulTimers.add(key);
  requestsStarted++;
  return callFor(cause, action, self, values);
}

// The network tells of an answer before the page has read it, and only then does the page act on it.
function expectBody(answer: Response | XMLHttpRequest, cause: Cause): void {
  if (answer.status >= 400 || !isBackground(cause)) expect(answer, LONGEST_BODY_MS);
}

function watchRequests(): void {
  wrap(window, 'fetch', (send, self, values) => {
    const [request, options] = values, isKeptAlive = options?.keepalive ?? (request instanceof Request && request.keepalive);
    const start = () => startRequest(send, self, values);
    return resumeWith(currentCause(), (isKeptAlive ? marks.__abeKeptAlive(start, null, []) : start()).then(cutIfAsked));
  });
  for (const name of ['json', 'text'] as const) {
    wrap(Response.prototype, name, (read, self) => {
      expectBody(self, currentCause());
      return resumeWith(currentCause(), read.call(self).finally(() => hasCome(self)));
    });
  }
  const requestCauses = new WeakMap<XMLHttpRequest, Cause>();
  wrap(XMLHttpRequest.prototype, 'open', (open, self, values) => {
    if (!requestCauses.has(self)) {
      native.listen.call(self, 'readystatechange', () => {
        const cause = requestCauses.get(self) ?? stepCause;
        if (self.readyState > 1) enter(cause);
        if (self.readyState === 2) expectBody(self, cause);
        if (self.readyState === 4) hasCome(self);
      }, true);
    }
    requestCauses.set(self, currentCause());
    return Reflect.apply(open, self, values);
  });
  wrap(XMLHttpRequest.prototype, 'send', startRequest);
}

const WATCHED_EVENTS = /^(click|dblclick|mousedown|mouseup|pointerdown|pointerup|mouseenter|mouseover|pointerover|keydown|keyup|dragover|drop)$/;
function watchEvents(): void {
  wrap(EventTarget.prototype, 'addEventListener', (listen, self, values) => {
    const target = self ?? window;
    if (typeof values[0] === 'string' && WATCHED_EVENTS.test(values[0]) && typeof target === 'object') {
      if (!listeners.has(target)) listeners.set(target, new Set());
      listeners.get(target)?.add(values[0]);
    }
    return Reflect.apply(listen, self, values);
  });
  for (const type of ['pointerdown', 'pointerup', 'click', 'keydown', 'keyup', 'input', 'change']) {
    native.listen.call(window, type, event => { if (event.isTrusted) runningCause = runningFrames = null; }, true);
  }
}

// Every line would cross to ABE, and a flood of them starves the run.
function limitConsole(): void {
  for (const name of ['log', 'info', 'debug', 'warn', 'trace', 'table', 'dir', 'error'] as const) {
    let lines = 0;
    wrap(console, name, (write: Console['log'], self, values: unknown[]) => {
      const written = name === 'error' ? ++consoleLines : ++lines;
      if (written > CONSOLE_LINES_PER_STEP) return undefined;
      const short = values.map(value => (typeof value === 'string' ? value.slice(0, 2000) : value));
      return callFor(currentCause(), write, self, short);
    });
  }
}

export function installWatch(): void {
  taskEnd.port1.onmessage = () => { runningCause = runningFrames = null; };
  watchTimers();
  installWork();
  watchWorkers();
  watchFrames();
  watchObservers();
  watchRequests();
  watchEvents();
  limitConsole();
  window.print = () => {};
  native.frame(() => { painted = true; });
  native.listen.call(document, 'DOMContentLoaded', () => { parsed = true; });
}

export const serviceWorkerReady = () => native.Promise.race([navigator.serviceWorker?.ready.then(nextFrame), pause(5000)]);

export const forgetAddress = () => native.replaceState(null, '', `${location.pathname}?leaving=${native.now()}`);

export function silence(): void {
  for (const id of [...armed.keys()]) stopTimer(id);
  for (const animation of document.getAnimations()) animation.cancel();
  for (const socket of sockets) socket.close();
  silenceClock();
}

export function beginStep(): void {
  stepCause = { chain: [] };
  stepStarted = pageNow();
  runningCause = null;
  consoleLines = 0;
  firedTimers.length = 0;
  expectNothing();
  for (const child of childFrames()) child.abe.beginStep();
}

const timeLeft = (animation: Animation) => Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime);

// Milliseconds until the step's next timer or animation ends, or null. `idle` names timers not worth the wait.
export function nextWork(idle: string[] | null, waited: Set<string>): number | null {
  const waits: number[] = [];
  for (const timer of armed.values()) {
    if (!timer.cause || isBackground(timer.cause)) continue;
    if (timer.wait > SHORT_TIMER_MS && (idle === null || idle.includes(timer.key))) continue;
    if (timer.wait > SHORT_TIMER_MS) waited.add(timer.key);
    waits.push(timer.due - pageNow());
  }
  for (const animation of document.getAnimations()) {
    const left = timeLeft(animation);
    const cosmetic = /color|shadow|border|outline|background|fill|stroke/.test('transitionProperty' in animation ? String(animation.transitionProperty) : '');
    if (animation.playState === 'running' && left < LONGEST_ANIMATION_MS && !cosmetic) waits.push(left);
  }
  for (const { cause, started, count } of framesAsked.values()) {
    const goesOn = !isBackground(cause) && pageNow() - started < LONGEST_ANIMATION_MS;
    if (goesOn) waits.push(count > FRAMES_BEFORE_A_TRANSITION ? LONGEST_ANIMATION_MS / 3 : 10);
  }
  for (const child of childFrames()) waits.push(child.abe.nextWork(idle, waited) ?? Infinity);
  const soonest = Math.min(...waits);
  return soonest === Infinity ? null : soonest;
}

// Milliseconds until the page can next change by itself, or null if waiting would show nothing.
export function nextChange(which: string): number | null {
  const onlyByStep = which !== 'all';
  const timers = [...armed.values()].filter(timer => !onlyByStep ||
    (timer.cause?.step === stepCause && !(timer.repeats && which === 'of the step, once')));
  const moving = document.getAnimations().filter(animation => animation.playState === 'running' && !isEndless(animation));
  const soonest = Math.min(
    ...timers.map(timer => timer.due - pageNow()),
    ...moving.slice(0, 200).map(animation => Math.min(timeLeft(animation), LONGEST_TIMER_MS)),
    ...(!onlyByStep && sockets.size ? [0] : []),
    ...childFrames().map(child => child.abe.nextChange(which) ?? Infinity));
  return soonest === Infinity ? null : Math.max(soonest, 0);
}

// Milliseconds until the next timer that may yet send the step's write: its own, or an editor's that saves every so often.
export function nextDeferred(hasTyped: boolean): number | null {
  const field = document.activeElement as HTMLTextAreaElement | null;
  const mayAutosave = hasTyped && !field?.form?.querySelector('button:not([type=button]),[type=submit]');
  const timers = [...armed.values()].filter(({ cause, due, wait, repeats }) => {
    if (cause && (isLate(cause) || !isBackground(cause))) return due - stepStarted < LONGEST_DEFERRAL_MS;
    return cause && mayAutosave && repeats && wait >= 1000 && wait <= LONGEST_AUTOSAVE_MS && due - wait < stepStarted;
  });
  const soonest = Math.min(...timers.map(timer => timer.due - pageNow()), ...childFrames().map(child => child.abe.nextDeferred(hasTyped) ?? Infinity));
  return soonest === Infinity ? null : Math.max(soonest, 0);
}

export async function skip(milliseconds: number): Promise<void> {
  moveClock(milliseconds);
  await pause(0);
  await drain();
}

// With `maySkip`, it returns in place of a wait, and says how long that would be.
export async function settle(idle: string[] | null, limit: number, maySkip: boolean, holdsScript: boolean): Promise<Settled> {
  const deadline = native.now() + limit;
  const waited = new Set<string>();
  // Deferred scripts run after the document has become interactive. One that ABE holds may keep it from loading.
  const isLoading = () => (!parsed && document.readyState !== 'complete' && !holdsScript) || isAtWork();
  const requests = requestsStarted;
  await drain();
  for (;;) {
    const wait = nextWork(idle, waited);
    const loading = isLoading();
    const skips = maySkip && !loading && wait !== null && wait > SHORTEST_SKIP_MS;
    if ((wait === null && !loading) || native.now() >= deadline || skips || (!loading && requestsStarted > requests)) {
      // A timer that brings new controls is as well worth the wait as one that sends a request.
      for (const [key, controls] of firedTimers.splice(0)) if (countControls() > controls) usefulTimers.add(key);
      return { quiet: wait === null && !loading, skip: skips ? wait : 0, waited: [...waited], useful: [...usefulTimers] };
    }
    await pause(Math.max(0, Math.min(wait ?? 10, 50, deadline - native.now())));
    if (nextWork(idle, waited) === null || isAtWork()) await drain();
  }
}
