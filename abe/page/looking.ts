// Looks at the screen only if it may have changed, which costs far less than reading it.
import { isEndless } from './clock';
import { isDragging } from './dragging';
import { childFrames, queryAll, roots } from './elements';
import { native } from './native';
import { readScreen, type Screen, showsNothing, SMALL_PAGE, storedText } from './screen';
import { painted } from './watch';

const ANIMATION_STAGES = 4;

let lastLook: { state: string; name: string } | null = null;
let looksTaken = 0;
const forgetLook = () => { lastLook = null; changes.disconnect(); };
const changes = new MutationObserver(forgetLook);

export function installLooking(): void {
  // These change the screen and leave the document as it is.
  for (const type of ['pointermove', 'pointerdown', 'keydown', 'input', 'focusin', 'focusout', 'scroll', 'load', 'error', 'toggle', 'transitionend', 'animationend']) {
    for (const target of [window, document]) native.listen.call(target, type, forgetLook, { capture: true, passive: true });
  }
}

// Says only the name of the `known` screen if nothing can have changed since.
export function screenIfChanged(known: string | null): Partial<Screen> & { name: string } | null {
  if (isDragging()) return null; // Hints and previews come and go with the pointer, and tell nothing of the save.
  const stage = (each: Animation) => (isEndless(each) ? 'endless' : Math.floor((each.effect?.getComputedTiming().progress ?? 0) * ANIMATION_STAGES));
  const moving = document.getAnimations().filter(each => each.playState === 'running').slice(0, 200).map(stage);
  const fields = queryAll('input,textarea,select').slice(0, 200).map(each => `${each.value?.slice(-200)}${each.checked}`);
  const state = `${location.href} ${painted} ${document.styleSheets.length} ${moving.join()} ${fields.join()} ${storedText()}`;
  if (state === lastLook?.state && known === lastLook.name && !childFrames().length) return { name: known };
  for (const root of roots()) changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  const name = `${performance.timeOrigin} ${++looksTaken}`;
  lastLook = { state, name };
  return { ...readScreen(), name };
}

export const hasYetToStart = () =>
  Boolean(document.querySelector('script[src]')) && document.getElementsByTagName('*').length <= SMALL_PAGE && showsNothing();
