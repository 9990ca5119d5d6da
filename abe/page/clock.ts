// The page's timers and clocks, which ABE can move on so as not to wait through a delay or a back-off.
import { childFrames } from './elements';
import { native, wrap } from './native';

// What set a piece of work going: a step itself, or a chain of timers that leads back to one.
// It is `late` if only the length of a wait has made it background.
export interface Cause { step?: Cause; background?: boolean; late?: boolean; chain: string[] }
type Wanted = { key: string; cause: Cause } | { key?: undefined; cause?: undefined };
type Timer = Wanted & { wait: number; repeats: boolean; due: number; handle: number; fire: () => void };

let skipped = 0;
let isSilenced = false;
export const pageNow = () => native.now() + skipped;
export const armed = new Map<number, Timer>();

// `details` say who wants it. Returns the id that the page knows it by.
export function startTimer(callback: () => void, wait: number, repeats: boolean, details: Wanted): number {
  const fire = () => {
    if (repeats) rearm(timer, pageNow() + wait);
    else armed.delete(id);
    if (!isSilenced) callback();
  };
  const due = pageNow() + wait, id = native.setTimeout(fire, wait);
  const timer = { ...details, wait, repeats, due, fire, handle: id };
  armed.set(id, timer);
  return id;
}

function rearm(timer: Timer, due: number): void {
  native.clearTimeout(timer.handle);
  timer.due = due;
  timer.handle = native.setTimeout(timer.fire, Math.ceil(due - pageNow()));
}

export function stopTimer(id: number | undefined): void {
  native.clearTimeout(armed.get(Number(id))?.handle ?? id);
  armed.delete(Number(id));
}

export function silenceClock(): void { isSilenced = true; }

export const isEndless = (animation: Animation) => animation.effect?.getComputedTiming().endTime === Infinity;

export function moveClock(milliseconds: number): void {
  skipped += milliseconds;
  for (const timer of [...armed.values()].sort((one, other) => one.due - other.due)) rearm(timer, timer.due);
  for (const animation of document.getAnimations()) {
    if (animation.playState === 'running' && animation.timeline === document.timeline && !isEndless(animation)) {
      animation.currentTime = Number(animation.currentTime) + milliseconds * animation.playbackRate;
    }
  }
  for (const child of childFrames()) child.abe.moveClock(milliseconds);
}

export function installClock(): void {
  wrap(Date, 'now', () => native.date() + Math.round(skipped));
  window.Date = new Proxy(Date, {
    construct: (Made, values, target) => Reflect.construct(Made, values.length ? values : [Made.now()], target) as Date,
  });
  Date.prototype.constructor = Date;
  wrap(Performance.prototype, 'now', pageNow);
  wrap(window, 'requestAnimationFrame', (_, __, [callback]) => native.frame(time => isSilenced || callback(time + skipped)));
  const eventTime: TypedPropertyDescriptor<number> | undefined = Object.getOwnPropertyDescriptor(Event.prototype, 'timeStamp');
  Object.defineProperty(Event.prototype, 'timeStamp', { ...eventTime, get() { return Number(eventTime?.get?.call(this)) + skipped; } });
  wrap(AbortSignal, 'timeout', (_, __, [wait]) => {
    const controller = new AbortController();
    startTimer(() => controller.abort(new DOMException('signal timed out', 'TimeoutError')), wait, false, {});
    return controller.signal;
  });
}
