// Tells the records that ABE has made from the app's own, so that it edits and deletes its own.
import { closest, FIELDS, MOST_ELEMENTS, parentOf, ROWS } from './elements';
import { descriptions, matching, quote, stableClasses } from './selectors';

const MOST_OWN_RECORDS = 12;

// Each small box around one of ABE's made-up words, with that word.
export function boxesOfOwnWords(expression: string): Map<Element, string> {
  const boxes = new Map<Element, string>(), pattern = new RegExp(expression);
  const texts = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
  for (let found = 0, left = MOST_ELEMENTS; found < MOST_OWN_RECORDS && left-- && texts.nextNode();) {
    const word = pattern.exec((texts.currentNode.nodeValue ?? '').slice(0, 500))?.[0];
    let box = texts.currentNode.parentElement;
    if (!word || !box || box.closest(`script,style,${FIELDS}`) || !box.checkVisibility()) continue;
    // A row or a heading names a record. Anywhere else, the box around the word could be half the page.
    const row = box.closest(ROWS), isHeading = Boolean(box.closest('h1,h2,h3,h4,h5,h6,[role=heading]'));
    const outermost = isHeading ? null : row?.parentElement;
    if (!isHeading && !row) continue;
    for (found++; box && box !== outermost && !box.matches('body,main,table,tbody,ul,ol') && box.getElementsByTagName('*').length < 200; box = box.parentElement) {
      if (!boxes.has(box)) boxes.set(box, word);
    }
  }
  return boxes;
}

// A selector that finds the control by its record's name, wherever in the list that stands.
export function selectorInOwnRecord(element: Element, boxes: Map<Element, string>): string | null {
  const box = boxes.size ? closest(parentOf(element), node => boxes.has(node)) : null;
  const row = box && (closest(box, node => boxes.has(node) && node.matches(ROWS)) ?? box);
  const nearest = closest(element, ROWS);
  if (!row || (nearest && !boxes.has(nearest))) return null;
  const css = [CSS.escape(row.localName), ...stableClasses(row).slice(0, 2)].join('.'), word = boxes.get(row) ?? '';
  if (matching(css, word).next().value !== row) return null;
  for (const [inner, text] of descriptions(element, true)) {
    const own = matching(inner, text).filter(each => row.contains(each)).take(2).toArray();
    if (own.length === 1 && own[0] === element) {
      return `${css}:has-text(${quote(word)}) >> ${text ? `${inner}:has-text(${quote(text)})` : inner}`;
    }
  }
  return null;
}
