// Cuts WebSockets as a lost connection does. Chromium's offline mode leaves open ones alone.
import { native } from './native';

export const sockets = new Set<WebSocket>();
const cutSockets = new WeakSet<WebSocket>();

export function installSockets(): void {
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

export function closeSockets(addresses: string[]): number {
  const open = [...sockets].filter(socket => socket.readyState === 1 && addresses.includes(socket.url));
  for (const socket of open) {
    cutSockets.add(socket);
    socket.close();
  }
  return open.length;
}
