// What a card is called, and the place that it is dragged to. A card is anything that can be dragged: a row too.
import { type AnyElement, attribute, closest, contains, isText, isVisible, parentOf, queryAll, tidy } from './elements';
import { descriptions, isStable, matching, quote, selectorFor, stableClasses } from './selectors';

const HEADINGS = 'h1,h2,h3,h4,h5,h6,[role=heading],legend,caption';
const WIDEST_HANDLE = 64; // in pixels
const MOST_TITLES = 12;
export const MOST_LEVELS = 4; // from a list up to its column

export const kindOf = (element: Element) => `${element.localName}.${stableClasses(element)[0] ?? ''}`;

// The first run of text that stands in the element itself, as the screen has it, or what stands for one.
export function ownText(element: AnyElement): string {
  if (element.matches('input[type=text],input:not([type]),textarea')) return tidy(element.value, 200);
  let run = '';
  for (let child = (element.shadowRoot ?? element).firstChild; child && (child.nodeType !== 1 || !run.trim()); child = child.nextSibling) {
    if (isText(child)) run += child.data;
  }
  return tidy(run || attribute(element, 'alt'), 200);
}

function textsIn(box: Element, counts: (element: Element) => boolean = () => true): Element[] {
  const inner = [box, ...box.querySelectorAll('*'), ...(box.shadowRoot?.querySelectorAll('*') ?? [])];
  return inner.slice(0, 400).values().filter(each => /[\p{L}\d]/u.test(ownText(each)) && isVisible(each) && counts(each)).take(MOST_TITLES).toArray();
}

export const namesakesOf = (tag: string, name: string) => queryAll(CSS.escape(tag)).filter(each => ownText(each) === name && isVisible(each));

// A grip is the card itself, or a small handle in it.
export function cardOf(grip: Element): Element {
  const { width } = grip.getBoundingClientRect();
  if (grip.matches('[draggable=true]') ? textsIn(grip).length : width > WIDEST_HANDLE) return grip;
  const card = closest(parentOf(grip), box => textsIn(box, each => !grip.contains(each)).length);
  const holdsItsLike = card && [...card.getElementsByTagName(grip.localName)].some(each => each !== grip && each.className === grip.className && grip.className);
  return card && !holdsItsLike && !card.matches('body,main') ? card : grip;
}

// The element whose text tells this card from the others. A badge or a date does not.
export function titleOf(card: Element, grip: Element = card): Element {
  const texts = textsIn(card, each => grip === card || !grip.contains(each));
  const worded = [/\p{L} \p{L}/u, /\p{L}{3}/u].flatMap(words => texts.filter(each => words.test(ownText(each))));
  const ranked = [...texts.filter(each => card.contains(each.closest(HEADINGS))), ...worded, ...texts];
  return ranked.find(each => namesakesOf(each.localName, ownText(each)).length === 1) ?? ranked.at(0) ?? card;
}

export const nameOfCard = (card: Element, grip: Element = card) => ownText(titleOf(card, grip)).slice(0, 60).trim();

// Cards of one template may differ in a class or two, as for their priority.
export function isLike(other: Element, card: Element): boolean {
  const shared = [...card.classList].filter(name => other.classList.contains(name)).length;
  const areMarked = [other, card].every(each => each.matches('[draggable=true]')) && kindOf(other) === kindOf(card);
  const areBare = !other.classList.length && !card.classList.length && card.matches('li,tr,article');
  return other.localName === card.localName && (areMarked || areBare || shared * 2 > Math.max(card.classList.length, other.classList.length, 1));
}

export const isCardBeside = (place: Element, card: Element) =>
  isLike(place, card) && place.getBoundingClientRect().height < card.getBoundingClientRect().height * 3 &&
  ![...place.getElementsByTagName(card.localName)].some(each => isLike(each, card));

const textsBesideCards = (box: Element, place: Element, card: Element) =>
  textsIn(box, text => !closest(text, each => !each.contains(place) && (isLike(each, card) || each.matches('button'))));

// The word or two of a small zone, such as a folder or a bin. In an empty list, they only say that it is empty.
export function wordsOfZone(place: Element, card: Element): string {
  const texts = textsBesideCards(place, place, card);
  return texts.length === 1 ? tidy(ownText(texts[0]), 60) : '';
}

// A column's name stands beside its cards, and often above the list that holds them.
export function nameOfPlace(place: Element, card: Element): string {
  if (isCardBeside(place, card)) return nameOfCard(place);
  let stated = '', first = '';
  for (let box: Element | null = place, level = 0; box && level < MOST_LEVELS && !contains(box, card); box = parentOf(box), level++) {
    const own = box, texts = textsBesideCards(own, place, card), heading = texts.find(each => each.closest(HEADINGS));
    stated ||= attribute(own, 'aria-label') || attribute(own, 'title') || (heading ? ownText(heading) : '');
    first = texts.length ? ownText(texts[0]) : first;
    const isOneOfSeveral = [own.previousElementSibling, own.nextElementSibling].some(each => each && isLike(each, own));
    if (isOneOfSeveral || (stated && own === place)) return tidy(stated || first, 60);
  }
  return wordsOfZone(place, card) || tidy(stated || first, 60);
}

// One that finds the element wherever the cards are, so it does not go by their order.
function lastingSelector(element: Element, name: string): string {
  const isOnly = (css: string, text?: string) => {
    const found = matching(css, text).take(2).toArray();
    return found.length === 1 && found[0] === element;
  };
  const tag = CSS.escape(element.localName), base = [tag, ...stableClasses(element).slice(0, 2)].join('.');
  const marked = [...descriptions(element, false)].map(([css]) => css).find(css => /^#\S+$|\[data-/.test(css) && isOnly(css));
  if (marked) return marked;
  if (name && isOnly(base, name)) return `${base}:has-text(${quote(name)})`;
  if (name && element.matches('[draggable=true]') && isOnly(`${tag}[draggable]`, name)) return `${tag}[draggable]:has-text(${quote(name)})`;
  const data = element.getAttributeNames().filter(each => /^data-[\w-]+$/.test(each) && isStable(attribute(element, each).replace(/ /g, '')));
  return data.map(each => `${tag}[${each}=${quote(attribute(element, each))}]`).find(css => isOnly(css)) ?? selectorFor(element, new Map(), false);
}

export function selectorOfPlace(place: Element, card: Element): string {
  const heading = textsBesideCards(place, place, card).find(each => each.closest(HEADINGS));
  return lastingSelector(place, isCardBeside(place, card) ? nameOfCard(place) : heading ? tidy(ownText(heading), 60) : '');
}

export function selectorOfGrip(grip: Element): string {
  const card = cardOf(grip), own = lastingSelector(card, nameOfCard(card, grip));
  if (grip === card) return own;
  // Within the card, a selector cannot start from a box around it.
  const inner = [...descriptions(grip, false)].map(([css]) => css).find(css => !/^#\S+ /.test(css) && card.querySelector(css) === grip);
  return inner ? `${own} >> ${inner}` : selectorFor(grip, new Map(), false);
}
