// Follows work that no timer or request shows. A slow machine takes longer over it, so it is awaited, not timed.
import { native, wrap } from './native';

const MOST_HAND_OVER_FRAMES = 6;
const MOST_SLICES = 1000;
const LONGEST_DRAIN_MS = 3000;

declare global {
  interface Window { scheduler?: { postTask(task: () => unknown): Promise<unknown> } }
}

let handOvers = 0;
let handOversDrained = 0;
let slices = 0; // since the page last rested
let slicesSeen = 0;
const awaited = new Map<object, number>();

export const handOver = () => { handOvers++; };

// For what goes by the real clock, and may never come.
export function expect(thing: object, mostMs: number): void {
  if (!awaited.has(thing)) awaited.set(thing, native.now() + mostMs);
}

export const hasCome = (thing: object) => awaited.delete(thing);
export const expectNothing = () => awaited.clear();

// Schedulers such as React's pass work on to a later task without a timer.
export function installWork(): void {
  const count = (action: (...values: never[]) => unknown, self: unknown, values: unknown[]): unknown => {
    handOver();
    return Reflect.apply(action, self, values);
  };
  wrap(MessagePort.prototype, 'postMessage', (...call) => {
    // Long work goes in slices, each of which asks for the next. An animation starts anew from each frame.
    if (window.event?.target instanceof MessagePort) slices++;
    return count(...call);
  });
  wrap(window.scheduler, 'postTask', count);
  wrap(window, 'requestIdleCallback', count);
}

export const pause = (milliseconds: number) => new native.Promise(resolve => native.setTimeout(resolve, milliseconds));
// Frames stop in a hidden tab and while a style sheet blocks rendering.
export const nextFrame = () => new native.Promise(resolve => { native.frame(resolve); native.setTimeout(resolve, 100); });

// A page that never rests is not waited for.
export const isAtWork = () =>
  (slices !== slicesSeen && slices < MOST_SLICES) || [...awaited.values()].some(until => native.now() < until);

// One frame, and more while work is still being passed on.
export async function drain(): Promise<void> {
  const deadline = native.now() + LONGEST_DRAIN_MS;
  for (let round = 0, earlier = -1; round < MOST_HAND_OVER_FRAMES && earlier !== handOvers; round++) {
    earlier = handOvers;
    await nextFrame();
    do {
      slicesSeen = slices;
      await pause(0);
    } while (isAtWork() && native.now() < deadline);
    if (slices === slicesSeen) slices = slicesSeen = 0;
  }
  handOversDrained = handOvers;
}

// Costs nothing if nothing has been passed on.
export async function catchUp(): Promise<void> {
  if (handOvers !== handOversDrained || isAtWork()) await drain();
}
