// The browser's own functions, kept before ABE or the page replaces them.
export const native = {
  setTimeout: window.setTimeout.bind(window),
  clearTimeout: window.clearTimeout.bind(window),
  frame: window.requestAnimationFrame.bind(window),
  listen: EventTarget.prototype.addEventListener,
  stringify: JSON.stringify,
  now: performance.now.bind(performance),
  date: Date.now,
  post: MessagePort.prototype.postMessage,
  source: Function.prototype.toString,
  replaceState: history.replaceState.bind(history),
  Promise,
};

type Method = (...values: never[]) => unknown;

// A proxy keeps the name, the length and the look of the function, which some pages check.
export function wrap<Name extends string, Owner extends Record<Name, Method>>(
  owner: Owner | undefined,
  name: Name,
  apply: (original: Owner[Name], self: Owner, values: Parameters<Owner[Name]>) => unknown,
): void {
  if (typeof owner?.[name] === 'function') owner[name] = new Proxy(owner[name], { apply });
}
