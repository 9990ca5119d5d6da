// Loads page modules into a document of their own. It has no layout, so what needs one is tested in a browser.
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { JSDOM } from 'jsdom';

const SOURCES = fileURLToPath(new URL('../../abe/page', import.meta.url));

// What Chromium has, and jsdom or Node 20 lacks.
function fillGaps(window) {
  window.MessageChannel = class {};
  window.MessagePort = class {};
  window.CSS = { escape: name => name };
  window.document.getAnimations = () => [];
  window.Element.prototype.checkVisibility = function () { return !this.closest('[hidden]'); };
  window.Element.prototype.getBoundingClientRect = () => ({ width: 10, height: 10 });
  const iterators = Object.getPrototypeOf(Object.getPrototypeOf(new window.Array().values()));
  iterators.toArray ??= function () { return [...this]; };
  iterators.filter ??= function (test) { return window.Array.from(this).filter(test).values(); };
  iterators.take ??= function (count) { return window.Array.from(this).slice(0, count).values(); };
}

// Returns a function that opens a document, and gives the modules' exports with its `window`.
export function pagesWith(...modules) {
  const contents = modules.map(name => `export * from './${name}';`).join('');
  const [{ text }] = buildSync({ stdin: { contents, resolveDir: SOURCES }, bundle: true, write: false, globalName: 'exported' }).outputFiles;
  return (html = '', prepare = () => {}) => {
    const { window } = new JSDOM(html, { url: 'http://localhost/', runScripts: 'outside-only', pretendToBeVisual: true });
    fillGaps(window);
    prepare(window);
    return { ...window.eval(`${text}; exported`), window, one: css => window.document.querySelector(css) };
  };
}
