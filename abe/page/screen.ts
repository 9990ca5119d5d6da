// Reads what is on screen as a tree. `abe/evidence/screen.py` says what the parts of a node mean.
import { computeAccessibleName, getRole } from 'dom-accessibility-api';
import { isEndless } from './clock';
import { movedCard } from './dropped';
import { type AnyElement, attribute, childFrames, childrenOf, countIn, isElement, isText, MOST_ELEMENTS, roots, tidy } from './elements';
import { channelsOf, type Colour, colourOf, meaningOf, opacityOf } from './looks';
import { isStable, quote, remembered, stableClasses } from './selectors';
import { type Area, blocker, overlap, type Sight, sightOf, viewport } from './sight';
import { type Sorts, sortsOf } from './sorts';
import { painted } from './watch';

// A list, since there are thousands. States, regions and looks are each joined by commas.
export type Node = [
  key: number, role: string, text: string, value: string | null, parent: number, block: number, state: string, within: string,
  looks: string, left: number, top: number, width: number, height: number, sight: Sight, drawing: number, selector: string,
];
export interface Screen { nodes: Node[]; kinds: string[]; asks_password: boolean; url: string; painted: boolean; stored: string }

// What an element passes on to those inside it.
interface Context {
  key: number; parent: number; block: number; classes: string; within: string; marks: string; tint: Colour; clip: Area;
  isSection: boolean; isLoading: boolean; isDrawing: boolean; standsOut: boolean;
}
// What is the same for all elements with one tag and class, in parents of one class. Asking for it is slow.
interface Style {
  kind: string; error: boolean; success: boolean; loader: boolean; colour: Colour; tint: Colour; isPainted: boolean;
  isSmall: boolean; waits: boolean; drawnTexts: string[];
}
type IsEnough = (nodes: Node[]) => boolean;

export const SMALL_PAGE = 400; // elements
const MOST_TEXTS = 1500;
const MOST_OTHER_NODES = 1500;
const MOST_NAMES = 200;
// Past the limits, what stands out from the page is still read: toasts and dialogs come last in a document.
const SPARE_NODES = 100;
const SPARE_ELEMENTS = 1000;
const LAST_CHILDREN = 24;
const MOST_IN_A_MESSAGE = 30; // elements
const MOST_IN_A_LOADER = 12;
const TALLEST_ROW = 240; // in pixels; a taller box is a part of the layout
const LARGEST_ICON = 48;
const SMALL_PRINT = 0.87; // of the page's size of type
const LEAST_ROWS = 3; // of boxes that are alike, and not marked up as a list

export function storedText(): string {
  try {
    return [localStorage, sessionStorage].flatMap(Object.values).map(value => String(value).slice(-2000)).join('\n').slice(0, 20000);
  } catch {
    return ''; // a document with no origin
  }
}

export function digest(text: string, start = 0): number {
  let sum = start;
  for (let index = 0; index < text.length; index++) sum = Math.imul(sum ^ text.charCodeAt(index), 16777619) ^ (sum >>> 15);
  return sum;
}

// What is added to a long text stands at its end.
const bothEnds = (text: string) => (text.length > 600 ? `${tidy(text, 300)} … ${tidy(text.slice(-200), 200)}` : tidy(text, 600));
const joined = (list: string, item: string) => (list.includes(item) ? list : `${list}${item},`);
const holdsFewerThan = (element: Element, count: number) => element.getElementsByTagName('*').length < count;

const names = new WeakMap<Element, [source: string, name: string]>();
function nameOf(element: Element): string {
  const source = `${element.textContent.slice(0, 200)}${attribute(element, 'aria-label')}${attribute(element, 'title')}${attribute(element, 'alt')}`;
  let known = names.get(element);
  if (known?.[0] !== source) names.set(element, known = [source, tidy(computeAccessibleName(element, { computedStyleSupportsPseudoElements: false }) || attribute(element, 'placeholder'))]);
  return known[1];
}

function valueOf(element: AnyElement): string | null {
  if (element.matches('[type=checkbox],[type=radio],[type=file]')) return null;
  if (element.matches('[type=password]')) return '';
  if (element instanceof HTMLSelectElement) return tidy([...element.selectedOptions].map(option => option.label).join(', '));
  return bothEnds(element.value ?? element.textContent);
}

// Tells one icon from another, as a full star from an empty one.
const iconOf = (icon: Element) =>
  digest(`${attribute(icon, 'src')}${icon.localName === 'svg' ? icon.innerHTML.slice(0, 400).replace(/(id|class|style)="[^"]*"/g, '') : attribute(icon, 'class')}`);

// Roughly how much a chart has drawn.
function inkOf(picture: Element): number {
  if (picture.localName === 'svg') return Math.round(Math.log2(1 + picture.getElementsByTagName('*').length) / 2);
  if (!(picture instanceof HTMLCanvasElement) || !picture.width || !picture.height) return 0;
  const small = new OffscreenCanvas(16, 16).getContext('2d');
  try {
    small?.drawImage(picture, 0, 0, 16, 16);
    return Number(small?.getImageData(0, 0, 16, 16).data.some(Boolean));
  } catch {
    return 1; // It holds a picture of another origin.
  }
}

function selectorOf(loader: Element): string {
  const marks = ['role', 'aria-busy'].filter(mark => attribute(loader, mark)).map(mark => `[${mark}=${quote(attribute(loader, mark))}]`);
  return [loader.localName, ...stableClasses(loader).slice(0, 3)].join('.') + marks.join('');
}

// A style sheet also keeps text that nobody sees: a tooltip at rest, or a bold copy that holds a tab's width.
function drawnBy(style: CSSStyleDeclaration): string[] {
  const text = /^"(.+)"$/.exec(style.content)?.[1];
  return text && style.display !== 'none' && style.visibility === 'visible' && style.opacity !== '0' ? [text] : [];
}

function isOneOfAList(element: Element): boolean {
  const isLike = (other: Element | null): other is Element => other?.localName === element.localName && other.className === element.className;
  let count = 1;
  for (const side of ['previousElementSibling', 'nextElementSibling'] as const) {
    for (let other = element[side]; count < LEAST_ROWS && isLike(other); other = other[side]) count++;
  }
  return count >= LEAST_ROWS && !element.querySelector('input:not([type=checkbox]),textarea,select');
}

class Reader {
  readonly nodes: Node[] = [];
  readonly kinds = new Set<string>();
  asksPassword = false;
  private elementsLeft = MOST_ELEMENTS;
  private texts = 0;
  private namesLeft = MOST_NAMES;
  private readonly styles = new Map<string, Style>();
  private readonly cover = blocker();
  private readonly moved = movedCard();
  private readonly usualSize = parseFloat(getComputedStyle(document.body ?? document.documentElement).fontSize);
  private readonly frames = new Map(childFrames().map(({ element, abe }) => [element, abe]));
  private readonly moving = new Set<Element | null>();

  constructor(private readonly isEnough: IsEnough) {
    for (const animation of roots().flatMap(root => root.getAnimations())) {
      if (animation.playState !== 'running' || !isEndless(animation)) continue;
      // A spinner that stands still looks the same, and spares sixty frames a second.
      animation.playbackRate = 0;
      this.moving.add((animation.effect as KeyframeEffect).target);
    }
  }

  readChildren(element: Element, inner: Context, say: (text: string, number: number) => void): void {
    const children = childrenOf(element), counts = new Map<string, number>();
    let sentence = '', sentences = 0;
    const endSentence = () => {
      const text = sentence && tidy(sentence, 200);
      if (text) say(text, sentences++);
      sentence = '';
    };
    for (let index = 0; index < children.length; index++) {
      if (this.elementsLeft <= 0) index = Math.max(index, children.length - LAST_CHILDREN);
      const child = children[index];
      if (isText(child)) sentence += child.data;
      if (!isElement(child)) continue;
      endSentence();
      this.read(child, inner, counts);
    }
    endSentence();
  }

  private styleOf(element: Element, computed: CSSStyleDeclaration, classes: string, outer: Context): Style {
    const work = (): Style => {
      const sides = classes && this.elementsLeft > MOST_ELEMENTS - 1500 ? ['::before', '::after'] : [];
      const drawn = sides.flatMap(side => drawnBy(getComputedStyle(element, side)));
      const picture = computed.backgroundImage, hasBorder = computed.borderTopWidth !== '0px', named = meaningOf(classes);
      return {
        kind: `${element.localName}.${tidy(classes, 120)}`,
        error: named.error,
        success: named.success,
        loader: named.loader || (!picture.includes('data:') && meaningOf(picture.split('/').at(-1) ?? '').loader),
        colour: colourOf(channelsOf(computed.color), false),
        tint: colourOf(channelsOf(computed.backgroundColor), true),
        isPainted: opacityOf(computed.backgroundColor) > 0 || picture !== 'none' || hasBorder || drawn.length > 0,
        isSmall: parseFloat(computed.fontSize) < this.usualSize * SMALL_PRINT,
        waits: /wait|progress/.test(computed.cursor),
        drawnTexts: drawn.filter(text => text.length >= 4), // Shorter ones are icons and signs.
      };
    };
    const isOnItsOwn = this.elementsLeft > MOST_ELEMENTS - SMALL_PAGE || outer.standsOut || element.hasAttribute('id');
    const key = `${outer.classes}${outer.marks}>${element.localName}.${classes} ${attribute(element, 'style').replace(/(?<!color.*)\d/g, '')}`;
    return isOnItsOwn ? work() : remembered(this.styles, key, work);
  }

  private contextOf(element: AnyElement, is: Sorts, computed: CSSStyleDeclaration, style: Style, box: DOMRect, outer: Context, key: number): Context {
    const position = computed.position, isOutOfFlow = position === 'fixed' || position === 'absolute';
    const isInline = computed.display.startsWith('inline'), isSmallBox = box.height <= TALLEST_ROW;
    const fillsTheWindow = box.width >= innerWidth * 0.9 && box.height >= innerHeight * 0.8;
    const isRaised = position === 'fixed' || (isOutOfFlow && Number(computed.zIndex) > 0);
    // An app's whole frame may be fixed too. A backdrop shows what is under it, and a layer for toasts lets clicks through.
    const floats = isRaised && (!fillsTheWindow || opacityOf(computed.backgroundColor) % 255 > 0 || computed.pointerEvents === 'none');
    let { within, marks, clip } = outer;
    if (is.menu || (is.furniture && !outer.isSection)) within = joined(within, 'furniture');
    if (is.overlay || floats) within = joined(within, 'floating');
    if (isSmallBox && (is.row || (!isInline && !is.control && attribute(element, 'class') && isOneOfAList(element)))) within = joined(within, 'row');
    if (element === this.moved) within = joined(within, 'moved');
    if (is.control) within = joined(within, 'control');
    if (is.link) within = joined(within, 'link');
    if (is.option) within = joined(within, 'option');
    if (is.literal || (is.editable && element.isContentEditable)) within = joined(within, 'code');
    if (is.alert) marks = joined(marks, 'alert');
    if (style.error && holdsFewerThan(element, MOST_IN_A_MESSAGE)) marks = joined(marks, 'error');
    if (style.success && holdsFewerThan(element, MOST_IN_A_MESSAGE)) marks = joined(marks, 'success');
    if (isOutOfFlow) clip = viewport();
    if (computed.overflow !== 'visible' && !isInline && !element.matches('html,body') && computed.display !== 'contents') clip = overlap(clip, box);
    const isLate = this.elementsLeft < 0 || this.texts >= MOST_TEXTS;
    return {
      key, within, marks, clip,
      parent: outer.parent,
      block: isInline && !element.hasAttribute('id') ? outer.block : key,
      classes: attribute(element, 'class'),
      tint: style.isPainted && (style.tint || !isSmallBox) ? (isSmallBox ? style.tint : '') : outer.tint,
      isSection: outer.isSection || is.section,
      isLoading: outer.isLoading,
      isDrawing: outer.isDrawing || element.localName === 'svg',
      standsOut: outer.standsOut || marks !== '' || (isLate && (position === 'fixed' || is.overlay || is.status)),
    };
  }

  private read(element: AnyElement, outer: Context, counts: Map<string, number>): void {
    if (this.elementsLeft-- <= -SPARE_ELEMENTS || this.isEnough(this.nodes)) return;
    const computed = getComputedStyle(element), tag = element.localName, id = attribute(element, 'id');
    // A key goes by the sort of each box on the way down, so that a banner which comes between them shifts no other.
    const sort = `${tag} ${(id && isStable(id) && id) || stableClasses(element)[0] || (computed.position === 'fixed' ? 'fixed' : '')}`;
    const key = digest(`${sort} ${countIn(counts, sort)}`, outer.key);
    if (computed.display === 'none') return;
    const is = sortsOf(element, tag);
    // What fades in counts at once; what has faded out does not.
    if (is.unseen || (computed.opacity === '0' && !element.getAnimations().length && !is.field)) return;
    const box = element.getBoundingClientRect(), hasNoBox = computed.display === 'contents';
    const isTiny = box.width <= 1 || box.height <= 1;
    if (isTiny && computed.overflow !== 'visible' && !hasNoBox && element !== document.body) return;
    const style = this.styleOf(element, computed, attribute(element, 'class'), outer);
    const inner = this.contextOf(element, is, computed, style, box, outer, key);
    if (this.elementsLeft < 0 && !inner.standsOut && !isTiny && computed.position !== 'absolute') return;
    const isShown = hasNoBox || (box.right + scrollX > 0 && element.checkVisibility({ visibilityProperty: true }));
    const looks = `${inner.marks}${style.colour && `${style.colour},`}${inner.tint && `${inner.tint},`}${style.isSmall ? 'small print,' : ''}`;
    const add = (nodeKey: number, role: string, text: string, more: { value?: string | null; state?: string; looks?: string; drawing?: number; selector?: string } = {}) => {
      const area = hasNoBox ? element.parentElement?.getBoundingClientRect() ?? box : box;
      const clip = computed.position === 'fixed' || computed.position === 'absolute' ? viewport() : outer.clip;
      this.nodes.push([
        nodeKey, role, text, more.value ?? null, inner.parent, inner.block, more.state ?? '', inner.within, looks + (more.looks ?? ''),
        Math.round(area.left), Math.round(area.top), Math.round(area.width), Math.round(area.height),
        sightOf(element, area, clip, this.cover), more.drawing ?? 0, more.selector ?? '',
      ]);
    };
    const say = (text: string, number: number) => {
      if (!isShown || is.folded || this.texts >= MOST_TEXTS + (inner.standsOut ? SPARE_NODES : 0)) return;
      this.texts++;
      add(digest(`text ${number}`, key), 'text', text);
    };

    if (isShown && (!isTiny || this.moving.has(element))) {
      if (this.kinds.size < 2000) this.kinds.add(style.kind + (is.disabled && element.matches(':disabled') ? ':disabled' : ''));
      const isMoving = this.moving.has(element) || (tag === 'svg' && Boolean(element.querySelector('[repeatCount=indefinite]')));
      const isNamed = (style.loader && holdsFewerThan(element, MOST_IN_A_LOADER)) || (tag === 'img' && meaningOf(attribute(element, 'src').replace(/^data:.*|.*\//s, '')).loader);
      const isBusy = is.busy || (tag === 'progress' && Number(element.position) < 1) || style.waits;
      const isLoader = (isMoving || isNamed || isBusy) && !outer.isLoading;
      inner.isLoading ||= isLoader;
      const isLeaf = !element.firstChild && !element.shadowRoot;
      const isPicture = is.picture || (isLeaf && style.isPainted && tag === 'i');
      const isBox = is.overlay || is.alert || (inner.within.includes('row') && (is.row || !outer.within.includes('row')));
      const isShape = isLoader || (isLeaf && style.isPainted && !outer.isDrawing);
      const hasRoom = this.nodes.length - this.texts < MOST_OTHER_NODES + (inner.standsOut || isLoader ? SPARE_NODES : 0);
      if ((is.control || isPicture || isBox || isShape) && hasRoom) {
        const role = is.control ? getRole(element) ?? (is.field ? 'textbox' : 'button') : isPicture ? 'img' : isBox ? getRole(element) ?? 'group' : 'shape';
        // A link is known by its words, and a page may have thousands.
        const isWorthAName = (is.control || isPicture || isLoader) && !(is.link && element.textContent.trim()) && this.namesLeft-- > 0;
        add(key, role, isWorthAName ? nameOf(element) : '', {
          value: is.field ? valueOf(element) : null,
          state: (['disabled', 'checked', 'selected', 'invalid'] as const).filter(state => is[state]).join() + (isLoader && isBusy ? ',busy' : ''),
          looks: isLoader ? `${isMoving ? 'moving,' : ''}${isNamed ? 'loader,' : ''}` : '',
          drawing: isPicture ? (Math.max(box.width, box.height) <= LARGEST_ICON ? iconOf : inkOf)(element) : 0,
          selector: isLoader ? selectorOf(element) : '',
        });
        inner.parent = key;
      }
      this.asksPassword ||= is.field && element.matches('input[type=password]');
      if (is.control && element.matches('input[type=submit],input[type=button]')) say(tidy(element.value), 0);
      style.drawnTexts.forEach((text, number) => { say(tidy(text, 200), -1 - number); });
      this.readFrame(element, inner, box);
    }
    // What a field holds is its value, and no text of the page.
    if (!is.field || !isShown) this.readChildren(element, inner, tag === 'textarea' ? () => undefined : say);
  }

  private readFrame(element: Element, context: Context, box: DOMRect): void {
    const screen = this.frames.get(element)?.readScreen();
    if (!screen) return;
    const sight = sightOf(element, box, context.clip, this.cover), own = (key: number) => digest(String(key), context.key);
    for (const node of screen.nodes) {
      [node[0], node[4], node[5]] = [own(node[0]), node[4] ? own(node[4]) : context.key, own(node[5])];
      [node[9], node[10]] = [node[9] + Math.round(box.left), node[10] + Math.round(box.top)];
      node[13] = sight === 'seen' ? node[13] : sight;
      this.nodes.push(node);
    }
    this.asksPassword ||= screen.asks_password;
  }
}

export function readScreen(isEnough: IsEnough = () => false): Screen {
  const about = { url: location.href, painted, stored: storedText() };
  // There is none yet in a document that has only just begun.
  if (!(document.documentElement as Element | null)) return { nodes: [], kinds: [], asks_password: false, ...about };
  const reader = new Reader(isEnough);
  const top: Context = {
    key: 1, parent: 0, block: 0, classes: '', within: '', marks: '', tint: '', clip: viewport(),
    isSection: false, isLoading: false, isDrawing: false, standsOut: false,
  };
  // Progress bars and toasts are also put beside the body.
  reader.readChildren(document.documentElement, top, () => undefined);
  return { nodes: reader.nodes, kinds: [...reader.kinds], asks_password: reader.asksPassword, ...about };
}

const showsContent = (nodes: Node[]) => nodes.some(([, role, , , , , , , , , , width, height]) =>
  role !== 'shape' && (role !== 'img' || width * height > 10000));
export const showsNothing = () => !showsContent(readScreen(showsContent).nodes);
