// The page's part in a drag, whose mouse ABE drives from outside.
import { cardOf } from './cards';
import { armed, pageNow } from './clock';
import { follow } from './dropped';
import { childFrames, CLICKABLE, closest, contains, elementAt, FIELDS, isVisible, type Point, pointOn } from './elements';
import { native } from './native';
import { overlap, viewport } from './sight';
import { nextFrame } from './work';

const LONGEST_DELAY_MS = 400; // of a sensor that waits before it lifts a card. A longer press opens a menu
const PAST_THE_MIDDLE = 0.2; // of a neighbour, which makes way only then

let drag: { start: Point; place: Element; timers: Set<number> } | null = null;
let isHeld = false;
export const isDragging = () => isHeld;

// Sensors ignore a press on a card's own buttons and fields.
export function pointToGrab(grip: Element): Point | null {
  const { left, top, width, height } = grip.getBoundingClientRect();
  const points = [[0.5, 0.5], [0.85, 0.5], [0.5, 0.12], [0.5, 0.88], [0.03, 0.5]].map(([across, down]) => ({ x: left + width * across, y: top + height * down }));
  const isBare = ({ x, y }: Point) => closest(elementAt(x, y), each => each === grip || each.matches(`${CLICKABLE},${FIELDS}`)) === grip;
  return points.find(isBare) ?? pointOn(grip);
}

export function pointToDrop(start: Point, place: Element): Point {
  const { left, right, top, bottom } = overlap(place.getBoundingClientRect(), viewport());
  const x = (left + right) / 2, y = (top + bottom) / 2;
  if (start.x >= left && start.x <= right) return { x: start.x, y: y + Math.sign(y - start.y) * (bottom - top) * PAST_THE_MIDDLE };
  return { x: x + Math.sign(x - start.x) * (right - left) * PAST_THE_MIDDLE, y };
}

export const isThereAlready = (grip: Element, place: Element) => contains(place, cardOf(grip));

// As an offset, which is the same in a frame and outside it.
function wayTo(start: Point, place: Element): Point {
  const end = pointToDrop(start, place);
  return { x: end.x - start.x, y: end.y - start.y };
}

export function beginDrag(grip: Element, start: Point, place: Element): Point {
  follow(grip, place);
  drag = { start, place, timers: new Set(armed.keys()) };
  return wayTo(start, place);
}

// Keeps the mouse still for the short timers that it has set off. Their time passes for real, whatever the clock may skip.
export async function holdDrag(): Promise<void> {
  isHeld = true;
  const known = drag?.timers, fresh = [...armed].filter(([id, timer]) => known && !known.has(id) && timer.wait <= LONGEST_DELAY_MS);
  const wait = Math.max(0, ...fresh.map(([, timer]) => timer.due - pageNow()));
  await native.Promise.all([new native.Promise(resolve => native.setTimeout(resolve, wait + 1)), ...childFrames().map(child => child.abe.holdDrag())]);
  await nextFrame();
}

// Lifting a card may shift the place. Null if the drag is in a frame of another origin, or the place was drawn anew.
export function aimDrag(): Point | 'gone' | null {
  if (!drag) return childFrames().map(child => child.abe.aimDrag()).find(Boolean) ?? null;
  const { start, place } = drag;
  if (!place.isConnected) return null;
  if (!isVisible(place)) return 'gone';
  const whole = place.getBoundingClientRect(), { left, right, top, bottom } = overlap(whole, viewport());
  const isInView = right - left >= Math.min(whole.width, innerWidth) / 2 && bottom - top >= Math.min(whole.height, innerHeight / 4) / 2;
  if (!isInView) place.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  return wayTo(start, place);
}

export function endDrag(): void {
  drag = null;
  isHeld = false;
  for (const child of childFrames()) child.abe.endDrag();
}
