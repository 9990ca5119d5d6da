// Whether a person can see a part of the page: not if it is scrolled away, or behind a dialog.
import { closest, contains, elementAt, queryAll } from './elements';
import { opacityOf } from './looks';

export type Sight = 'seen' | 'scrolled away' | 'dimmed' | 'covered';
export interface Area { left: number; top: number; right: number; bottom: number }

export const viewport = (): Area => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

export const overlap = (one: Area, other: Area): Area => ({
  left: Math.max(one.left, other.left), top: Math.max(one.top, other.top),
  right: Math.min(one.right, other.right), bottom: Math.min(one.bottom, other.bottom),
});

// The dialog or backdrop that keeps the rest of the page out of reach.
export function blocker(): Element | null {
  const modal = queryAll('dialog:modal').at(-1);
  if (modal) return modal;
  const covers = (element: Element) => {
    const box = element.getBoundingClientRect();
    // A code editor scrolls a sheet that is far wider than any window.
    return box.width >= innerWidth * 0.9 && box.width < innerWidth * 10 && box.height >= innerHeight * 0.8 && !element.matches('html,body') &&
      /fixed|absolute/.test(getComputedStyle(element).position);
  };
  for (const [across, down] of [[0.5, 0.5], [0.06, 0.6], [0.94, 0.6]]) {
    const cover = closest(elementAt(innerWidth * across, innerHeight * down), covers);
    if (cover) return cover;
  }
  return null;
}

function layerOf(element: Element): number {
  let layer = 0;
  closest(element, node => { layer = Number(getComputedStyle(node).zIndex) || layer; });
  return layer;
}

// Of what lies over the element at that point, from 0 to 255. What only catches a click beside a menu has none.
function opacityOver(element: Element, across: number, down: number): number {
  const hit = elementAt(across, down);
  let opacity = 0;
  if (hit && !contains(element, hit)) {
    closest(hit, node => {
      if (contains(node, element)) return true;
      // A modal is also hit on its backdrop.
      const style = getComputedStyle(node), box = node.getBoundingClientRect();
      const isThere = across >= box.left && across <= box.right && down >= box.top && down <= box.bottom;
      if (isThere) opacity = Math.max(opacity, opacityOf(style.backgroundColor) * Number(style.opacity));
      return false;
    });
  }
  return opacity;
}

// `cover` is the dialog or backdrop that keeps the page out of reach, if there is one.
export function sightOf(element: Element, box: Area, clip: Area, cover: Element | null): Sight {
  const { left, top, right, bottom } = overlap(box, clip);
  if (left > right || top > bottom) return 'scrolled away';
  if (!cover || contains(cover, element)) return 'seen';
  // A toast cannot be hit under a modal, even where it is on top. One that lets clicks through never can.
  const isUnderAModal = cover.matches(':modal');
  if (isUnderAModal && closest(element, ':popover-open')) return 'seen';
  if (!isUnderAModal && getComputedStyle(element).pointerEvents === 'none') return layerOf(element) >= layerOf(cover) ? 'seen' : 'dimmed';
  const middle = (top + bottom) / 2, inCentre = opacityOver(element, (left + right) / 2, middle);
  if (inCentre === 0 && !isUnderAModal) return 'seen';
  return inCentre < 255 || [left + 1, right - 1].some(across => opacityOver(element, across, middle) < 255) ? 'dimmed' : 'covered';
}
