// Tells ABE of each WebSocket and each frame, holds a frame until ABE has ruled on it, and cuts connections.
import { native } from './native';

declare global {
  interface Window { __abeAsk?: (question: string) => void }
}

interface Told {
  socket: string;
  url: string;
  event: 'made' | 'opened' | 'closed' | 'sends' | 'hears';
  text?: string;
  isBinary?: boolean;
  isOpen?: boolean;
  cause?: string;
}
// For a socket that is made, `passes` says that what it hears needs no ruling.
interface Verdict { passes?: boolean; says?: string[]; cuts?: boolean }
type Ask = (told: Told, waits: boolean) => Promise<Verdict>;
interface Watched { cut(socket: WebSocket): Promise<unknown>; keepDown(isDown: boolean): Promise<unknown> }

const RELAY = '__abeMessages';
const excluded: string[] = [];
export const sockets = new Set<WebSocket>();
let watched: Watched | undefined;

// Its source also runs in workers, so it uses nothing from outside.
function watchSockets(ask: Ask, patterns: string[], relayName: string, open = new Set<WebSocket>(), causeNow = () => ''): Watched {
  const LONGEST_TEXT = 4_000_000, MOST_TOLD = 5000;
  interface State { name: string; url: string; out: Promise<unknown>; in: Promise<unknown>; waiting: number; told: number; isFree?: boolean; isCut?: boolean }
  const { send, close } = WebSocket.prototype, { addEventListener: listen } = EventTarget.prototype;
  const states = new WeakMap<WebSocket, State>(), ours = new WeakSet<Event>();
  let isDown = false;

  const about = (state: State, event: Told['event']): Told => ({ socket: state.name, url: state.url, event });
  const dispatch = (socket: WebSocket, event: Event) => { ours.add(event); socket.dispatchEvent(event); };
  // Events reach the page in the order in which they came, however long a ruling takes.
  const inTurn = (state: State, action: () => unknown) => {
    state.waiting++;
    state.in = state.in.then(action).catch(() => undefined).then(() => state.waiting--);
  };
  const cut = (socket: WebSocket) => new Promise(resolve => {
    Object.assign(states.get(socket) ?? {}, { isCut: true });
    listen.call(socket, 'close', resolve);
    close.call(socket);
  });
  const obey = (socket: WebSocket, state: State, verdict: Verdict) => {
    const { origin } = new URL(state.url);
    for (const data of verdict.says ?? []) inTurn(state, () => state.isCut || dispatch(socket, new MessageEvent('message', { data, origin })));
    if (verdict.cuts) void cut(socket);
  };

  WebSocket.prototype.send = function (this: WebSocket, data) {
    // A worker may have made its socket before this code came.
    const state = states.get(this) ?? Object.assign(watch(this, this.url), { isFree: true }), isOpen = this.readyState === 1;
    // A copy, since the app may fill its buffer anew meanwhile.
    const isBinary = data instanceof Blob || data instanceof ArrayBuffer || ArrayBuffer.isView(data);
    const message = isBinary ? new Blob([data as BlobPart]) : `${data as string}`;
    const told = { ...about(state, 'sends'), isBinary, isOpen, cause: causeNow() };
    const tell = (text: string) => ask({ ...told, text: text.slice(0, 100_000) }, isOpen);
    const ruling = typeof message === 'string' ? tell(message) : message.text().then(tell);
    if (!isOpen) return send.call(this, data);
    state.out = state.out.then(async () => {
      const verdict = await ruling;
      if (verdict.passes && this.readyState === 1) send.call(this, message);
      obey(this, state, verdict);
    }).catch(() => undefined);
    return undefined;
  };
  WebSocket.prototype.close = function (this: WebSocket, ...values) {
    const state = states.get(this);
    if (state && this.readyState === 1) state.out = state.out.then(() => close.apply(this, values)).catch(() => undefined);
    else close.apply(this, values);
  };

  function hear(socket: WebSocket, state: State, event: MessageEvent<unknown>): void {
    const { data, origin } = event, isBinary = typeof data !== 'string';
    const told = { ...about(state, 'hears'), isBinary, text: isBinary ? '' : data.slice(0, LONGEST_TEXT) };
    if (state.isFree && !state.waiting && !state.isCut) {
      if (state.told++ < MOST_TOLD) void ask(told, false);
      return;
    }
    event.stopImmediatePropagation();
    if (state.isCut) return;
    const ruling = ask(told, true);
    inTurn(state, async () => {
      const { passes, says = [] } = await ruling;
      for (const each of passes ? [data] : says) dispatch(socket, new MessageEvent('message', { data: each, origin }));
    });
  }

  function end(socket: WebSocket, state: State, event: CloseEvent): void {
    open.delete(socket);
    void ask(about(state, 'closed'), false);
    if (!state.isCut && !state.waiting) return;
    event.stopImmediatePropagation();
    const { code, reason, wasClean } = event;
    inTurn(state, () => dispatch(socket, new CloseEvent('close', state.isCut ? { code: 1006 } : { code, reason, wasClean })));
  }

  function watch(socket: WebSocket, url: string): State {
    const state: State = { name: `socket ${Math.random()}`, url, out: Promise.resolve(), in: Promise.resolve(), waiting: 0, told: 0 };
    states.set(socket, state);
    open.add(socket);
    listen.call(socket, 'open', () => void ask(about(state, 'opened'), true).then(verdict => obey(socket, state, verdict)));
    listen.call(socket, 'message', event => ours.has(event) || hear(socket, state, event as MessageEvent));
    listen.call(socket, 'close', event => ours.has(event) || end(socket, state, event as CloseEvent));
    return state;
  }

  globalThis.WebSocket = new Proxy(WebSocket, {
    construct(Socket, [address, ...rest]: [string, ...unknown[]], target) {
      const url = new URL(address, location.href).href.replace(/^http/, 'ws');
      const isExcluded = patterns.some(each => [url, url.replace(/^ws/, 'http')].some(form => new RegExp(each).test(form)));
      // Chromium refuses that port by itself, so the socket fails with no traffic.
      const socket = Reflect.construct(Socket, [isExcluded || isDown ? 'wss://localhost:1/' : address, ...rest], target) as WebSocket;
      if (isExcluded) return socket;
      if (isDown) Object.defineProperty(socket, 'url', { value: url });
      const state = watch(socket, url);
      void ask(about(state, 'made'), true).then(verdict => { state.isFree = Boolean(verdict.passes); });
      return socket;
    },
  });

  const keepDown = (down: boolean) => {
    isDown = down;
    return Promise.all(down ? [...open].map(cut) : []);
  };
  if (location.origin.startsWith('http')) {
    new BroadcastChannel(relayName).onmessage = ({ data }: MessageEvent<{ down?: boolean }>) => data.down === undefined || keepDown(data.down);
  }
  return { cut, keepDown };
}

// In a worker, which only its page can speak for.
function askThroughPage(name: string): Ask {
  const relay = new BroadcastChannel(name), waiting = new Map<number, (verdict: Verdict) => void>();
  relay.onmessage = ({ data }: MessageEvent<{ answers?: number; verdict: Verdict }>) => {
    waiting.get(data.answers ?? 0)?.(data.verdict);
    waiting.delete(data.answers ?? 0);
  };
  return (told, waits) => new Promise(resolve => {
    const asks = 1 + Math.random();
    if (waits) waiting.set(asks, resolve);
    relay.postMessage({ asks, told, waits });
  });
}

export const workerScript = () =>
  `(${native.source.call(watchSockets)})((${native.source.call(askThroughPage)})('${RELAY}'), ${native.stringify(excluded)}, '${RELAY}'), 0`;

export const excludeSockets = (patterns: string[]) => excluded.push(...patterns);

const questions = new Map<number, (verdict: Verdict) => void>();
let asked = 0;

// A new window has nobody to ask until ABE has attached to it. Nor has ABE done anything in it by then.
const askAbe: Ask = (told, waits) => new native.Promise(resolve => {
  if (!window.__abeAsk) return resolve({ passes: told.event !== 'sends' || !navigator.userActivation.hasBeenActive });
  if (waits) questions.set(++asked, resolve);
  return window.__abeAsk(native.stringify([waits ? asked : 0, told]));
});

export function answerSocket(number: number, verdict: Verdict): void {
  questions.get(number)?.(verdict);
  questions.delete(number);
}

let relay: BroadcastChannel | undefined;

function speakForWorkers(): void {
  relay = new BroadcastChannel(RELAY);
  relay.onmessage = ({ data }: MessageEvent<{ asks?: number; told: Told; waits: boolean }>) => {
    if (data.asks) void askAbe(data.told, data.waits).then(verdict => relay?.postMessage({ answers: data.asks, verdict }));
  };
}

export function installSockets(causeNow: () => string): void {
  watched = watchSockets(askAbe, excluded, RELAY, sockets, causeNow);
  if (window === top && location.origin.startsWith('http')) speakForWorkers();
}

// Chromium's offline mode leaves open sockets alone.
export function closeSockets(addresses: string[]): number {
  const open = [...sockets].filter(socket => socket.readyState === 1 && addresses.includes(socket.url));
  for (const socket of open) void watched?.cut(socket);
  return open.length;
}

// Also those of the page's frames and workers. It returns once the page has heard of it.
export async function keepSocketsDown(down: boolean): Promise<void> {
  relay?.postMessage({ down });
  await native.Promise.race([watched?.keepDown(down), new native.Promise(resolve => native.setTimeout(resolve, 1000))]);
}
