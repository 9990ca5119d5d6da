// Follows the card that was dragged last, to tell whether it stands where it was dropped or where it came from.
import { cardOf, kindOf, namesakesOf, ownText, selectorOfPlace, titleOf } from './cards';
import { closest, contains, isVisible, parentOf } from './elements';
import { find } from './selectors';

// A page may draw its cards anew at any time, so they are found again by their words.
interface Followed {
  tag: string; kind: string; name: string; title: Element; levels: number; // from the title up to the card
  place: Element; selector: string; isAcross: boolean; positions: string[];
}
let followed: Followed | null = null;

function ancestorsOf(element: Element): Element[] {
  const all: Element[] = [];
  closest(element, each => { all.push(each); });
  return all;
}

// Which side of the place it is on, and how near to it in the document. Its order within another list does not count.
function positionOf(title: Element, place: Element, isAcross: boolean): string {
  const own = title.getBoundingClientRect(), box = place.getBoundingClientRect();
  const [middle, start, end] = isAcross ? [own.left + own.width / 2, box.left, box.right] : [own.top + own.height / 2, box.top, box.bottom];
  return `${Number(middle > end) - Number(middle < start)} ${ancestorsOf(place).findIndex(each => contains(each, title))}`;
}

// Not a message that names the card, nor the copy that follows the pointer.
function titlesOf({ tag, kind, name, title }: Pick<Followed, 'tag' | 'kind' | 'name' | 'title'>, place: Element): Element[] {
  const isApart = (box: Element) => !contains(box, place) && (box.matches('[role=alert],[role=status]') || getComputedStyle(box).position === 'fixed');
  const alike = name ? namesakesOf(tag, name).filter(each => each === title || kindOf(each) === kind) : [title].filter(isVisible);
  return alike.filter(each => !closest(each, isApart));
}

export function follow(grip: Element, place: Element): void {
  const card = cardOf(grip), title = titleOf(card, grip), own = title.getBoundingClientRect(), box = place.getBoundingClientRect();
  const middle = own.left + own.width / 2, isAcross = middle < box.left || middle > box.right;
  const about = { tag: title.localName, kind: kindOf(title), name: ownText(title), title, levels: Math.max(ancestorsOf(title).indexOf(card), 0) };
  const positions = titlesOf(about, place).map(each => positionOf(each, place, isAcross));
  followed = { ...about, place, selector: selectorOfPlace(place, card), isAcross, positions };
}

export function movedCard(): Element | null {
  const place = followed && (followed.place.isConnected ? followed.place : find(followed.selector, false));
  if (!followed || !place || !isVisible(place)) return null;
  const { isAcross, levels } = followed, earlier = [...followed.positions];
  let card: Element | null | undefined = titlesOf(followed, place).find(title => {
    const index = earlier.indexOf(positionOf(title, place, isAcross));
    if (index >= 0) earlier.splice(index, 1);
    return index < 0;
  });
  for (let level = 0; card && level < levels; level++) card = parentOf(card);
  return card ?? null;
}
