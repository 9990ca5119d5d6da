// The page's timers and clocks, which ABE can move on so as not to wait through a delay or a back-off.
const native = {
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  frame: window.requestAnimationFrame.bind(window),
  listen: EventTarget.prototype.addEventListener,
  stringify: JSON.stringify,
  now: performance.now.bind(performance),
  date: Date.now,
  post: MessagePort.prototype.postMessage,
  source: Function.prototype.toString,
  replaceState: history.replaceState.bind(history),
  Promise,
};
let skipped = 0;
let isSilenced = false;
const pageNow = () => native.now() + skipped;
const armed = new Map();

function wrap(owner, name, apply) {
  if (typeof owner?.[name] === 'function') owner[name] = new Proxy(owner[name], { apply });
}

// `details` say who wants it. Returns the id that the page knows it by.
function startTimer(callback, wait, repeats, details) {
  const timer = { ...details, wait, repeats, due: pageNow() + wait };
  timer.fire = () => {
    if (repeats) rearm(timer, pageNow() + wait);
    else armed.delete(id);
    if (!isSilenced) callback();
  };
  const id = timer.handle = native.setTimeout(timer.fire, wait);
  armed.set(id, timer);
  return id;
}

function rearm(timer, due) {
  native.clearTimeout(timer.handle);
  timer.due = due;
  timer.handle = native.setTimeout(timer.fire, Math.ceil(due - pageNow()));
}

function stopTimer(id) {
  native.clearTimeout(armed.get(Number(id))?.handle ?? id);
  armed.delete(Number(id));
}

const isEndless = animation => animation.effect.getComputedTiming().endTime === Infinity;

function moveClock(milliseconds) {
  skipped += milliseconds;
  for (const timer of [...armed.values()].sort((one, other) => one.due - other.due)) rearm(timer, timer.due);
  for (const animation of document.getAnimations()) {
    if (animation.playState === 'running' && animation.timeline === document.timeline && !isEndless(animation)) {
      animation.currentTime += milliseconds * animation.playbackRate;
    }
  }
  for (const child of childFrames()) child.abe.moveClock(milliseconds);
}

wrap(Date, 'now', () => native.date() + Math.round(skipped));
window.Date = new Proxy(Date, {
  construct: (Made, values, target) => Reflect.construct(Made, values.length ? values : [Made.now()], target),
});
Date.prototype.constructor = Date;
wrap(Performance.prototype, 'now', pageNow);
wrap(window, 'requestAnimationFrame', (_, __, [callback]) => native.frame(time => isSilenced || callback(time + skipped)));
const eventTime = Object.getOwnPropertyDescriptor(Event.prototype, 'timeStamp');
Object.defineProperty(Event.prototype, 'timeStamp', { ...eventTime, get() { return eventTime.get.call(this) + skipped; } });
wrap(AbortSignal, 'timeout', (_, __, [wait]) => {
  const controller = new AbortController();
  startTimer(() => controller.abort(new DOMException('signal timed out', 'TimeoutError')), wait, false, {});
  return controller.signal;
});
