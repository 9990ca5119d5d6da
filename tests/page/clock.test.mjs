import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pagesWith } from './kit.mjs';

const open = pagesWith('clock');

// A page whose real time passes only when the test says so.
function stillPage() {
  const timers = new Map(), fired = [];
  let now = 0, lastId = 0;
  const page = open('', window => {
    window.Performance.prototype.now = window.Date.now = () => now;
    window.setTimeout = (callback, wait) => { timers.set(++lastId, { callback, due: now + Math.max(wait, 0) }); return lastId; };
    window.clearTimeout = id => timers.delete(id);
  });
  page.installClock();
  const pass = milliseconds => {
    now += milliseconds;
    for (const [id, { callback, due }] of timers) if (due <= now && timers.delete(id)) callback();
  };
  const start = (name, wait, repeats = false) => page.startTimer(() => fired.push(name), wait, repeats, {});
  return { ...page, fired, pass, start };
}

test("all of the page's clocks move together, and a given date stays", () => {
  const { window, moveClock, pass } = stillPage();
  pass(5);
  moveClock(60000);
  assert.deepEqual([window.Date.now(), new window.Date().getTime(), window.performance.now()], [60005, 60005, 60005]);
  assert.equal(new window.Date(7).getTime(), 7);
  assert.equal(new window.Date().constructor, window.Date);
});

test('timers that were skipped over fire in the order of their times, and later ones come nearer', () => {
  const { start, moveClock, pass, fired } = stillPage();
  start('third', 5000);
  start('second', 2000);
  start('first', 1000);
  moveClock(3000);
  pass(1999);
  assert.deepEqual(fired, ['first', 'second']);
  pass(1);
  assert.deepEqual(fired, ['first', 'second', 'third']);
});

test('an interval fires once for a long skip, and its first id still stops it', () => {
  const { start, stopTimer, moveClock, pass, fired, armed } = stillPage();
  const id = start('poll', 1000, true);
  moveClock(10000);
  pass(0);
  assert.equal(fired.length, 1);
  pass(1000);
  stopTimer(id);
  pass(1000);
  assert.deepEqual([fired.length, armed.size], [2, 0]);
});

test("a request's time limit goes by the page's clock", () => {
  const { window, moveClock, pass } = stillPage();
  const signal = window.AbortSignal.timeout(8000);
  moveClock(7999);
  pass(0);
  assert.equal(signal.aborted, false);
  pass(1);
  assert.equal(signal.reason.name, 'TimeoutError');
});

test('a silenced page runs no timer', () => {
  const { start, silenceClock, pass, fired } = stillPage();
  start('late', 10);
  silenceClock();
  pass(10);
  assert.deepEqual(fired, []);
});
