// Runs in every document before the page's own scripts, and offers ABE's functions as `window.__abe`.
import { installActing, isOffAim, missedAim, prepare, prepareOn } from './acting';
import { installClock, moveClock } from './clock';
import { listControls, survey } from './controls';
import { aimDrag, endDrag, holdDrag } from './dragging';
import { installElements } from './elements';
import { hasYetToStart, installLooking, screenIfChanged } from './looking';
import { native } from './native';
import { readScreen } from './screen';
import { hideSecrets, showSecrets, snapshot } from './snapshot';
import { answerSocket, closeSockets, excludeSockets, installSockets, keepSocketsDown, workerScript } from './sockets';
import { cutNext } from './streams';
import { installVitals } from './vitals';
import {
  beginStep, causeNow, forgetAddress, installWatch, nextChange, nextDeferred, nextWork, serviceWorkerReady, settle, silence,
  skip,
} from './watch';
import { catchUp, nextFrame } from './work';

const offered = {
  beginStep, silence, forgetAddress, nextWork, nextChange, moveClock, skip, settle, prepare, prepareOn,
  missedAim, listControls, survey, readScreen, screenIfChanged, hasYetToStart, cutNext, snapshot, closeSockets,
  serviceWorkerReady, hideSecrets, showSecrets, answerSocket, keepSocketsDown, nextDeferred, excludeSockets, workerScript,
  isOffAim, holdDrag, aimDrag, endDrag,
  stringify: native.stringify,
  nextFrames: () => nextFrame().then(nextFrame),
  nextChangeAtRest: (which: string) => catchUp().then(() => nextChange(which)),
  send: (method: string, url: string, headers: Record<string, string>, body: string) =>
    fetch(url, {
      method, headers, body: body || null, redirect: 'manual',
      credentials: new Headers(headers).has('authorization') ? 'same-origin' : 'include',
    }).then(() => true, () => false),
  sessionItems: () => ({ ...sessionStorage }),
  storedItems: () => ({ ...localStorage, ...sessionStorage }),
};
export type Offered = typeof offered;

declare global {
  interface Window { __abe?: Offered }
}

// No module changes the page when it is imported. The order counts: a later wrapper goes around an earlier one.
if (!window.__abe) {
  installClock();
  installWatch();
  installSockets(causeNow);
  installElements();
  installActing();
  installVitals();
  installLooking();
  Object.defineProperty(window, '__abe', { value: offered });
}
