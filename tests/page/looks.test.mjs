import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pagesWith } from './kit.mjs';

const page = pagesWith('looks')('');

test('colours are named by their hue, and a pale one only as a background', () => {
  const ofText = channels => page.colourOf([...channels, 255], false);
  assert.deepEqual([[162, 26, 26], [180, 83, 9], [22, 128, 61], [30, 90, 200], [90, 90, 90]].map(ofText), ['red', 'amber', 'green', '', '']);
  assert.deepEqual([false, true].map(isBackground => page.colourOf([253, 237, 237, 255], isBackground)), ['', 'red']);
  assert.equal(page.colourOf([255, 0, 0, 0], true), '');
});

test('a class names an error only if it applies now', () => {
  const names = ['alert alert-danger', 'field has-error', 'invalid:border-red data-[state=error]:ring', 'no-error', 'alert'];
  assert.deepEqual(names.map(name => page.meaningOf(name).error), [true, true, false, false, false]);
});
