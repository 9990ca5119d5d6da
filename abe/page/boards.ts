// Finds what can be dragged on the screen, and where it can go.
import { cardOf, kindOf, MOST_LEVELS } from './cards';
import { attribute, closest, contains, FIELDS, isVisible, parentOf, tidy } from './elements';
import { stableClasses } from './selectors';

export interface Move { grip: Element; place: Element; reorders: boolean }
type Hears = (...events: string[]) => boolean;

const GRABS = /^(-webkit-)?(grab|move|all-scroll)$/;
const NAMED_A_HANDLE = /(^|[\s_-])(handle|grip|drag)([\s_-]|$)/i;
const MOST_GRIPS = 300;
const MOST_KINDS = 6;
const MOST_PLACES = 3; // for one card, since the safety rules may refuse some
const LONGEST_EMPTY_COLUMN = 150; // characters

const wordsOf = (element: Element) => tidy(element.textContent, 400);
const heightOf = (element: Element) => element.getBoundingClientRect().height;
const siblingsOf = (element: Element) => {
  const all = [...(parentOf(element)?.children ?? [])], index = all.indexOf(element);
  return [...all.slice(index + 1), ...all.slice(0, index).reverse()].slice(0, 30).filter(each => each.localName === element.localName && isVisible(each));
};

// The card with the boxes that wrap it and nothing else. Its parent is the list.
function slotOf(card: Element): Element {
  const parent = parentOf(card);
  const wraps = parent && !parent.matches('ul,ol,tbody,body') && wordsOf(parent) === wordsOf(card) && heightOf(parent) < heightOf(card) * 1.3;
  return wraps && !siblingsOf(card).some(each => kindOf(each) === kindOf(card)) ? slotOf(parent) : card;
}

// The part of another column that stands where the list does in the card's own. An empty list may have no size.
function counterpart(column: Element, way: Element[]): Element {
  const inner = way.length ? [...column.children].filter(each => kindOf(each) === kindOf(way[0]) && isVisible(each)) : [];
  const same = inner.find(each => each.className === way[0].className) ?? inner.at(-1);
  return same ? counterpart(same, way.slice(1)) : column;
}

export class Board {
  private readonly grips: Element[] = [];
  private readonly zones: Element[] = []; // that listen for a drop
  private readonly sortedLists: Element[] = [];

  // For each element of the page, outer ones first.
  note(element: Element, cursor: string, parentCursor: string | null, hears: Hears): void {
    const takesDrops = hears('drop', 'dragover');
    if (takesDrops) this.zones.push(element);
    // Such a list makes a row draggable only once the button is down. SortableJS can do without drops, and marks its lists.
    const sorts = hears('pointerdown', 'mousedown') && (takesDrops || Object.keys(element).some(key => /^Sortable\d/.test(key)));
    if (sorts) this.sortedLists.push(element);
    const isGrip = attribute(element, 'draggable') === 'true' || (GRABS.test(cursor) && cursor !== parentCursor) ||
      /sortable|draggable/i.test(attribute(element, 'aria-roledescription'));
    if (isGrip && this.grips.length < MOST_GRIPS && !element.matches(`html,body,canvas,${FIELDS}`) && isVisible(element)) this.grips.push(element);
  }

  // For each kind of card, some ways out of its list and one within it.
  moves(isInReach: (grip: Element) => boolean): Move[] {
    const kinds = [...this.byKind().values()].filter(grips => isInReach(grips[0])).slice(0, MOST_KINDS);
    return kinds.flatMap(grips => {
      const cards = grips.map(cardOf), neighbours = cards.slice(0, 20).map(card => this.neighbourOf(card, cards));
      const index = neighbours.findIndex(Boolean), neighbour = neighbours[index];
      return [
        ...this.placesFor(cards[0], cards).map(place => ({ grip: grips[0], place, reorders: false })),
        ...(neighbour ? [{ grip: grips[index], place: neighbour, reorders: true }] : []),
      ];
    });
  }

  placesFor(card: Element, cards: Element[] = this.grips.map(cardOf).filter(each => kindOf(each) === kindOf(card))): Element[] {
    const slot = slotOf(card), list = parentOf(slot), found: Element[] = [], way: Element[] = [];
    const takesDrops = (box: Element) => this.zones.some(zone => box.contains(zone));
    for (let column = list; column && !column.matches('body') && way.length < MOST_LEVELS && !found.length; way.unshift(column), column = parentOf(column)) {
      const own = column, isOfATemplate = stableClasses(own).length > 0 || own.matches('ul,ol,section,td');
      const isEmptyColumn = (other: Element) => isOfATemplate && kindOf(other) === kindOf(own) && wordsOf(other).length < LONGEST_EMPTY_COLUMN;
      const others = siblingsOf(own).filter(other => cards.some(each => other.contains(each)) || (takesDrops(own) ? takesDrops(other) : isEmptyColumn(other)));
      found.push(...others.map(other => counterpart(other, way)));
    }
    const isApart = (zone: Element) => isVisible(zone) && !contains(zone, card) && !found.some(each => each.contains(zone) || zone.contains(each)) &&
      !(list && contains(list, zone) && cards.some(each => zone.contains(each) || each.contains(zone))) && !cards.some(each => each.contains(zone)) &&
      !zone.querySelector('input[type=file]') && !zone.matches(FIELDS);
    return [...found, ...this.zones.slice(0, MOST_GRIPS).filter(isApart)].slice(0, MOST_PLACES);
  }

  private neighbourOf(card: Element, cards: Element[]): Element | undefined {
    return siblingsOf(slotOf(card)).map(slot => cards.find(each => slot.contains(each) && slotOf(each) === slot)).find(Boolean);
  }

  private byKind(): Map<string, Element[]> {
    const rows = this.sortedLists.flatMap(list => [...list.children].slice(0, 20)).filter(row => isVisible(row) && !this.grips.some(grip => row.contains(grip)));
    const handleOf = (row: Element) => [...row.querySelectorAll('[class]')].find(each => NAMED_A_HANDLE.test(attribute(each, 'class')) && isVisible(each));
    const all = new Set([...this.grips, ...rows.filter(row => !row.matches('h1,h2,h3,h4,h5,h6,header')).map(row => handleOf(row) ?? row)]);
    // Where a card and its handle both seem draggable, the handle is sure to work.
    const handled = new Set([...all].flatMap(grip => (cardOf(grip) === grip ? [] : cardOf(grip))));
    const isInItsLike = (grip: Element) => cardOf(grip) === grip && closest(parentOf(grip), each => all.has(each) && wordsOf(each) === wordsOf(grip));
    const kinds = new Map<string, Element[]>();
    for (const grip of [...all].filter(each => !handled.has(each) && !isInItsLike(each))) {
      const kind = `${kindOf(cardOf(grip))} ${kindOf(grip)}`;
      kinds.set(kind, [...(kinds.get(kind) ?? []), grip]);
    }
    return kinds;
  }
}
