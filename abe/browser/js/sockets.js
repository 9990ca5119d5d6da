// Cuts WebSockets as a lost connection does. Chromium's offline mode leaves open ones alone.
const sockets = new Set();
const cutSockets = new WeakSet();
window.WebSocket = new Proxy(WebSocket, {
  construct(Socket, values, target) {
    const socket = Reflect.construct(Socket, values, target);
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

function closeSockets(addresses) {
  const open = [...sockets].filter(socket => socket.readyState === 1 && addresses.includes(socket.url));
  for (const socket of open) {
    cutSockets.add(socket);
    socket.close();
  }
  return open.length;
}
