import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pagesWith } from './kit.mjs';

const open = pagesWith('elements', 'selectors', 'records', 'snapshot', 'acting');
const MARKED = '[data-meant]';

test('text is put on one line and cut', () => {
  const { tidy } = open();
  assert.equal(tidy('  Two\n\t books '), 'Two books');
  assert.equal(tidy('Two books', 5), 'Two b');
  assert.equal(tidy(null), '');
});

test('a cut leaves no part of a word that could be a secret', () => {
  const { wholeWords } = open();
  assert.equal(wholeWords('Key 0123456789abcdef', 16), 'Key');
  assert.equal(wholeWords('Key 0123456789abcdef', 20), 'Key 0123456789abcdef');
  assert.equal(wholeWords('Two good books', 11), 'Two good bo');
});

test('a control is called what a person would read first', () => {
  const { labelOf, one } = open(`<label>Shelf <select name="shelf"><option>Top</option></select></label>
    <button aria-label="Close" title="Away">x</button><input type="submit" value="Lend"><textarea placeholder="Note">Typed</textarea>`);
  assert.deepEqual(['select', 'button', 'input', 'textarea'].map(css => labelOf(one(css))), ['Shelf', 'Close', 'Lend', 'Note']);
});

test('searches go into open shadow roots and out of them', () => {
  const { installElements, queryAll, closest, isDisabled, one } = open('<main inert><p></p><div></div></main>');
  installElements();
  one('p').attachShadow({ mode: 'open' }).innerHTML = '<button>Open</button>';
  one('div').attachShadow({ mode: 'closed' }).innerHTML = '<button>Closed</button>';
  const [button, ...others] = queryAll('button');
  assert.deepEqual([button.textContent, others.length, isDisabled(button)], ['Open', 0, true]);
  assert.equal(closest(button, 'main'), one('main'));
});

test('a few like shapes stand for a whole chart, and its words are kept', () => {
  const { childrenOf, one } = open(`<svg>${'<circle/>'.repeat(50)}<text>May</text></svg><ul>${'<li></li>'.repeat(50)}</ul>`);
  assert.deepEqual([...childrenOf(one('svg'))].map(each => each.localName), [...Array(6).fill('circle'), 'text']);
  assert.equal(childrenOf(one('ul')).length, 50);
});

test('generated classes and those of a state are not relied on', () => {
  const { stableClasses, one } = open('<p class="card css-abc is-active Button_root__aXbYc mt4 item-2841 book-title">');
  assert.deepEqual([...stableClasses(one('p'))], ['card', 'book-title']);
});

for (const [html, selector] of [
  ['<button id="lend" data-testid="go" data-meant>Lend</button>', 'button[data-testid="go"]'],
  ['<button id="lend" data-meant>Lend</button>', '#lend'],
  ['<button id="ember4821" data-meant>Basket (3)</button>', 'button:has-text("Basket")'],
  ['<button data-meant>Say "hi"</button>', String.raw`button:has-text("Say \"hi\"")`],
  ['<input type="radio" name="size" value="s"><input type="radio" name="size" value="m" data-meant>', 'input[name="size"][value="m"]'],
  ['<button hidden>Lend</button><button data-meant>Lend</button>', 'button:has-text("Lend")'],
  ['<button>Lend</button><button data-meant>Lend</button>', 'button:has-text("Lend"):visible >> nth=1'],
]) {
  test(`${selector} is written, and finds its element again`, () => {
    const { selectorFor, find, one } = open(html);
    assert.equal(selectorFor(one(MARKED)), selector);
    assert.equal(find(selector, false), one(MARKED));
  });
}

test('the label tells a control from one whose words contain it', () => {
  const { find, one } = open('<button>Delete all</button><button data-meant>Delete</button>');
  assert.equal(find('button:has-text("Delete")', false, 'Delete'), one(MARKED));
});

test("a link's selector leaves the origin out", () => {
  const { linkSelector, one } = open('<a></a>');
  assert.equal(linkSelector(one('a'), 'http://localhost/books?page=2'), 'a[href$="/books?page=2"]');
  assert.equal(linkSelector(one('a'), '/books'), 'a[href="/books"]');
});

test("a control in a record of ABE's is found by the record's name", () => {
  const { boxesOfOwnWords, selectorInOwnRecord, find, one } =
    open('<ul><li>Emma <button>Edit</button></li><li>zorvak <button data-meant>Edit</button></li></ul>');
  const boxes = boxesOfOwnWords('zorvak'), selector = selectorInOwnRecord(one(MARKED), boxes);
  assert.equal(selector, 'li:has-text("zorvak") >> button:has-text("Edit")');
  assert.equal(find(selector, false), one(MARKED));
  assert.equal(selectorInOwnRecord(one('button'), boxes), null);
});

test('only a selector that is not CSS is passed on to Playwright', () => {
  const { prepare, window } = open('<button>Lend</button>');
  const waitFor = selector => prepare({ action_type: 'wait', selector }).outcome;
  assert.deepEqual(['button', 'input', 'text=Lend'].map(waitFor), ['done', 'missing', 'foreign']);
  window.Element.prototype.checkVisibility = null;
  assert.throws(() => waitFor('button'), { name: 'TypeError' });
});

for (const [what, css, plain] of [
  ['escapes in strings are spelled out', String.raw`a{content:'\73 ecret'}`, 'a{content:"secret"}'],
  ['comments go', 'a{/* secret */}', 'a{ }'],
  ['addresses go', 'a{background:url(/logo.png?token=secret)}', 'a{background:url("data:,")}'],
  ['pictures without words stay', 'a{background:url(data:image/png;base64,AAAA)}', 'a{background:url(data:image/png;base64,AAAA)}'],
  ['drawings with words go', 'a{background:url("data:image/svg+xml,<text>secret</text>")}', 'a{background:url("data:,")}'],
  ['escaped classes still match', String.raw`.md\:flex{}`, '[class~="md:flex"]{}'],
  ['nothing can end the style element', 'a{content:"</style>"}</style>', 'a{content:""} style>'],
]) {
  test(`in a snapshot's CSS, ${what}`, () => assert.equal(open().plainCss(css), plain));
}
