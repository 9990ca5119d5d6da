// Holds each message of a WebSocket until ABE's gate has ruled on it, and cuts sockets as a lost connection does.
import { native } from './native';

declare global {
  interface Window { __abeAsk?: (question: string) => void }
}

type Ask = (url: string, text: string) => Promise<boolean>;
const RELAY = '__abeMessages';

export const sockets = new Set<WebSocket>();
const cutSockets = new WeakSet<WebSocket>();
const excluded: string[] = [];

// Its source also runs in workers, so it uses nothing from outside.
function gateSockets(ask: Ask, patterns: string[]): void {
  const { send, close } = WebSocket.prototype, queues = new WeakMap<WebSocket, Promise<unknown>>();
  const inTurn = (socket: WebSocket, action: () => unknown) =>
    queues.set(socket, Promise.resolve(queues.get(socket)).then(action).catch(() => undefined));
  WebSocket.prototype.send = function (this: WebSocket, data) {
    if (this.readyState !== 1) return send.call(this, data);
    // A copy, since the app may fill its buffer anew meanwhile.
    const isBinary = data instanceof Blob || data instanceof ArrayBuffer || ArrayBuffer.isView(data);
    const message = isBinary ? new Blob([data as BlobPart]) : `${data as string}`;
    const mayLeave = typeof message === 'string' ? ask(this.url, message) : message.text().then(text => ask(this.url, text));
    inTurn(this, async () => (await mayLeave) && this.readyState === 1 && send.call(this, message));
    return undefined;
  };
  WebSocket.prototype.close = function (this: WebSocket, ...values) {
    if (queues.has(this) && this.readyState === 1) inTurn(this, () => close.apply(this, values));
    else close.apply(this, values);
  };
  globalThis.WebSocket = new Proxy(WebSocket, {
    construct(Socket, [address, ...rest]: [string, ...unknown[]], target) {
      const url = new URL(address, location.href).href.replace(/^http/, 'ws');
      const isExcluded = patterns.some(each => [url, url.replace(/^ws/, 'http')].some(form => new RegExp(each).test(form)));
      // Chromium refuses that port by itself, so the socket fails with no traffic.
      return Reflect.construct(Socket, [isExcluded ? 'wss://localhost:1/' : address, ...rest], target) as WebSocket;
    },
  });
}

// In a worker, which only its page can speak for.
function askThroughPage(name: string): Ask {
  const relay = new BroadcastChannel(name), waiting = new Map<number, (mayLeave: boolean) => void>();
  relay.onmessage = ({ data }: MessageEvent<{ answers?: number; mayLeave: boolean }>) => {
    waiting.get(data.answers ?? 0)?.(data.mayLeave);
    waiting.delete(data.answers ?? 0);
  };
  return (url, text) => new Promise(resolve => {
    const asks = 1 + Math.random();
    waiting.set(asks, resolve);
    relay.postMessage({ asks, url, text });
  });
}

export const workerScript = () =>
  `(${native.source.call(gateSockets)})((${native.source.call(askThroughPage)})('${RELAY}'), ${native.stringify(excluded)})`;

export const excludeSockets = (patterns: string[]) => excluded.push(...patterns);

const questions = new Map<number, (mayLeave: boolean) => void>();
let asked = 0;

// A new window has nobody to ask until ABE has attached to it. Nor has ABE done anything in it by then.
const askTheGate: Ask = (url, text) => new native.Promise(resolve => {
  if (!window.__abeAsk) return resolve(!navigator.userActivation.hasBeenActive);
  questions.set(++asked, resolve);
  return window.__abeAsk(native.stringify([asked, url, text.slice(0, 100_000)]));
});

export function answerMessage(number: number, mayLeave: boolean): void {
  questions.get(number)?.(mayLeave);
  questions.delete(number);
}

function speakForWorkers(): void {
  const relay = new BroadcastChannel(RELAY);
  relay.onmessage = ({ data }: MessageEvent<{ asks?: number; url: string; text: string }>) => {
    if (data.asks) void askTheGate(data.url, data.text).then(mayLeave => relay.postMessage({ answers: data.asks, mayLeave }));
  };
}

export function installSockets(): void {
  gateSockets(askTheGate, excluded);
  if (window === top && location.origin.startsWith('http')) speakForWorkers();
  window.WebSocket = new Proxy(WebSocket, {
    construct(Socket, values, target) {
      const socket = Reflect.construct(Socket, values, target) as WebSocket;
      sockets.add(socket);
      native.listen.call(socket, 'close', event => {
        sockets.delete(socket);
        if (!event.isTrusted || !cutSockets.has(socket)) return;
        event.stopImmediatePropagation();
        socket.dispatchEvent(new CloseEvent('close', { code: 1006, wasClean: false }));
      });
      return socket;
    },
  });
}

// Chromium's offline mode leaves open sockets alone.
export function closeSockets(addresses: string[]): number {
  const open = [...sockets].filter(socket => socket.readyState === 1 && addresses.includes(socket.url));
  for (const socket of open) {
    cutSockets.add(socket);
    socket.close();
  }
  return open.length;
}
